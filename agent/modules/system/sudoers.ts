import { join } from 'node:path';
import { ensureAbsent, ensureFile } from '../../module/ensure.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, str, strings } from '../../module/params.ts';
import { ask, program } from '../../module/run.ts';

export default defineModule({
  name: 'community.general.sudoers',
  summary: 'Keep a sudo rule in a file of its own.',
  params: {
    name: str("The file's name.", { required: true }),
    state: choice('Whether the rule should exist.', ['present', 'absent'], { default: 'present' }),
    user: str('The user whom it is for.'),
    group: str('The group that it is for.'),
    commands: strings('The commands that it allows, or `ALL`.'),
    host: str('The hosts where it holds.', { default: 'ALL' }),
    runas: str('The user whom the commands run as.'),
    nopassword: bool('Ask for no password.', { default: true }),
    setenv: bool('Let the caller keep the environment.', { default: false }),
    noexec: bool('Stop the commands from starting others.', { default: false }),
    sudoers_path: str("The file's folder.", { default: '/etc/sudoers.d' }),
    validation: choice(
      'Check the rule with `visudo`: never, if it is installed, or always.',
      ['absent', 'detect', 'required'],
      {
        default: 'detect',
      },
    ),
  },
  rules: { exclusive: [['user', 'group']], requiredIf: [['state', 'present', ['commands']]] },

  async *converge(args, host) {
    const file = join(args.sudoers_path, args.name);
    if (host.stat(file)?.isDirectory()) fail(`${file} is a directory`);
    if (args.state === 'absent') {
      yield* ensureAbsent(host, file, { diff: false });
      return;
    }
    const owner = args.user || `%${args.group || fail("a rule needs 'user' or 'group'")}`;
    const tags = [args.noexec && 'NOEXEC:', args.nopassword && 'NOPASSWD:', args.setenv && 'SETENV:'].filter(Boolean);
    const rule = `${owner} ${args.host}=${args.runas ? `(${args.runas})` : ''}${tags.join('')} ${args.commands?.join(', ')}\n`;
    const visudo =
      args.validation === 'required' ? program(host, 'visudo') : args.validation === 'detect' && host.which('visudo');
    if (visudo && host.readText(file) !== rule) await ask(host, [visudo, '-c', '-f', '-'], { stdin: rule });
    yield* ensureFile(host, file, rule, { mode: 0o440, diff: false });
  },
});
