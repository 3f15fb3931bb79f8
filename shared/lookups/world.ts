import { split, splitLines, strip } from '../python/strings.ts';
import { expectString } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import type { Lookup, Registry } from '../templating/plugin.ts';
import type { TemplateSetting } from '../templating/setting.ts';
import type { Templar } from '../templating/templar.ts';
import type { Value } from '../values/value.ts';
import { eachTerm } from './options.ts';
import { playbookFolder } from './search.ts';

export function readEnv(setting: TemplateSetting, name: string): Value | undefined {
  const value = setting.outside.env(name);
  if (value && setting.outside.envIsSecret) setting.onSecret(value);
  return value;
}

function output(command: string, { setting }: Templar): string {
  const { rc, stdout } = setting.outside.pipe(command, playbookFolder(setting));
  if (rc !== 0) throw new TowlineError(`the command '${command}' returned ${rc}`);
  return stdout;
}

export const WORLD_LOOKUPS: Registry<Lookup> = {
  env: {
    // For `default=undef()`.
    acceptsUndefined: true,
    run: (terms, options, { setting }) =>
      terms.map((term) => {
        const [name = ''] = split(expectString(term, 'each name'));
        return readEnv(setting, name) ?? (options.has('default') ? (options.get('default') ?? null) : '');
      }),
  },
  pipe: eachTerm((command, _options, templar) => [strip(output(command, templar), null, 'right')]),
  lines: eachTerm((command, _options, templar) => splitLines(output(command, templar))),
  url: eachTerm((url, options, { setting }) => {
    if (options.flag('use_gssapi')) throw new Unsupported('use_gssapi is not supported');
    const body = setting.outside.url(url, Object.fromEntries(options.given));
    return options.flag('split_lines', true) ? splitLines(body) : [body];
  }),
};
