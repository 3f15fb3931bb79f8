import { parseJson, toJson } from '../python/json.ts';
import { toFloat } from '../python/numbers.ts';
import { str } from '../python/repr.ts';
import { unpack } from '../python/sequences.ts';
import { bind } from '../python/signature.ts';
import { expectIndex, expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import type { Raw, Value } from '../values/value.ts';
import { toYaml } from '../yaml/dump.ts';
import type { Style } from '../yaml/dump-text.ts';
import { type LoadOptions, loadYaml, loadYamlStream } from '../yaml/load.ts';
import { choose, optional } from './arguments.ts';

/** The last five make no difference here: secrets are always opened, and no value is circular or has other keys. */
const JSON_KEYWORDS = [
  ...['ensure_ascii?', 'separators?', 'allow_nan?'],
  ...['vault_to_text?', 'preprocess_unsafe?', 'check_circular?', 'skipkeys?', 'profile?'],
];

function jsonFilter(usualIndent: Value, usuallySorted: boolean): Plugin {
  return plugin(
    ['indent?', 'sort_keys?', ...JSON_KEYWORDS],
    (value, indent = usualIndent, sortKeys = usuallySorted, ensureAscii = true, separators = null, allowNan = true) =>
      toJson(value, {
        indent: typeof indent === 'string' ? indent : optional(indent, 'indent', expectIndex),
        sortKeys: truthy(sortKeys),
        ensureAscii: truthy(ensureAscii),
        separators: separators === null ? undefined : (unpack(separators, 2).map(str) as [string, string]),
        allowNan: truthy(allowNan),
        strict: true,
      }),
  );
}

const STYLES: Readonly<Record<string, Style>> = { '': '', "'": "'", '"': '"', '|': '|', '>': '>' };
const YAML_KEYWORDS =
  'default_flow_style? width? default_style? sort_keys? canonical? explicit_start? explicit_end? line_break? encoding?';

function yamlFilter(usualIndent: Value, usualFlow: Value): Plugin {
  return callPlugin(['indent?', '**'], ({ keywords }, value, indent = usualIndent) => {
    const { named } = bind('this filter', YAML_KEYWORDS.split(' '), [], keywords);
    const [flow = usualFlow, width = null, style = null, sortKeys = true, canonical = false, ...more] = named;
    const [explicitStart = false, explicitEnd = false, lineBreak = null] = more;
    return toYaml(value, {
      indent: optional(indent, 'indent', expectIndex),
      width: width === null ? undefined : toFloat(width),
      flow: optional(flow, 'default_flow_style', truthy),
      style: choose(STYLES, style ?? '', 'default_style'),
      sortKeys: truthy(sortKeys),
      canonical: truthy(canonical),
      explicitStart: truthy(explicitStart),
      explicitEnd: truthy(explicitEnd),
      lineBreak: optional(lineBreak, 'line_break', expectString),
    });
  });
}

/** The text is data, so no Jinja in it is live. An error's place in it is no place in a file. */
function fromYaml(text: string, load: (text: string, options: LoadOptions) => Raw, templar: Templar): Value {
  try {
    return templar.resolve(load(text, { file: '', trusted: false, neverJson: true }));
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    throw new TowlineError(`not valid YAML: ${error.message}${error.at ? ` at line ${error.at.line}` : ''}`);
  }
}

export const FORMAT_FILTERS: Registry<Plugin> = {
  to_json: jsonFilter(null, false),
  to_nice_json: jsonFilter(4n, true),
  from_json: plugin(['profile?'], (text) => parseJson(expectString(text, 'the JSON'))),
  to_yaml: yamlFilter(null, null),
  to_nice_yaml: yamlFilter(4n, false),
  from_yaml: callPlugin([], ({ templar }, text) =>
    typeof text === 'string' ? fromYaml(text, loadYaml, templar) : text,
  ),
  from_yaml_all: callPlugin([], ({ templar }, text) => {
    if (typeof text !== 'string') return text ?? [];
    // Blank lines and comments alone make no document.
    return /^[^\S\r\n]*[^\s#]/m.test(text) ? fromYaml(text, loadYamlStream, templar) : [];
  }),
};
