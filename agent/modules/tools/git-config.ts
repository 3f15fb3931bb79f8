import { defineModule, fail } from '../../module/module.ts';
import { choice, path, str } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';

function shown(values: readonly string[]): string {
  return `${values.join('\n')}\n`;
}

export default defineModule({
  name: 'community.general.git_config',
  summary: "Set or remove one of git's settings.",
  params: {
    name: str('The setting, such as `user.email`.', { required: true }),
    value: str('Its value.'),
    state: choice('Whether it is set.', ['present', 'absent'], { default: 'present' }),
    add_mode: choice('Whether its other values stay.', ['add', 'replace-all'], { default: 'replace-all' }),
    scope: choice('Whose setting it is.', ['file', 'local', 'global', 'system'], { default: 'system' }),
    repo: path('The repository, for the `local` scope.'),
    file: path('The file, for the `file` scope.'),
  },
  rules: {
    requiredIf: [
      ['scope', 'local', ['repo']],
      ['scope', 'file', ['file']],
      ['state', 'present', ['value']],
    ],
  },

  async *converge({ name, value = '', state, add_mode, scope, repo, file }, host) {
    if (state === 'present' && !value) fail("state is present, which needs a 'value' that is not empty");
    const git = [program(host, 'git'), 'config', '--includes', scope === 'file' ? `--file=${file}` : `--${scope}`];
    const cwd = scope === 'local' ? repo : '/';
    const found = await host.query({ argv: [...git, '--null', '--get-all', '--', name], cwd });
    // 1 means that it is not set.
    if (found.rc > 1) fail(found.stderr.trim(), { rc: found.rc });
    const before = found.stdout.split('\0').slice(0, -1);
    const adds = add_mode === 'add';
    if (state === 'absent' && before.length === 0) return { msg: 'no setting to unset' };
    if (state === 'present' && before.includes(value) && (adds || before.length === 1)) return { msg: '' };

    const words = state === 'absent' ? ['--unset-all', '--', name] : [`--${add_mode}`, '--', name, value];
    const after = state === 'absent' ? [] : [...(adds ? before : []), value];
    const header = [...git, name].join(' ');
    const diff = { beforeHeader: header, afterHeader: header, before: shown(before), after: shown(after) };
    yield* run([...git, ...words], { cwd, diff: before.length < 2 && after.length < 2 && diff });
    return { msg: 'setting changed' };
  },
});
