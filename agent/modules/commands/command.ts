import { split } from '#shared/python/shlex.ts';
import { expandPath } from '../../module/conversion.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, str, strings } from '../../module/params.ts';
import { commandParams, execute } from './execution.ts';

export default defineModule({
  name: 'ansible.builtin.command',
  summary: 'Run a program, without a shell.',
  freeForm: 'cmd',
  params: {
    cmd: str('The command line.'),
    argv: strings('The program and its arguments, in place of `cmd`.'),
    ...commandParams,
    expand_argument_vars: bool('Expand `$NAME` and `~` in the arguments.', { default: true }),
    executable: str('Has no effect here. `shell` takes it.'),
  },
  rules: { exclusive: [['cmd', 'argv']] },

  async *converge(args, host, task) {
    const words = args.argv ?? split(args.cmd ?? '');
    if (words.length === 0) fail('no command given', { rc: 257, cmd: null });
    if (args.executable)
      task.warn(`The command module does not use 'executable: ${args.executable}'. The shell module does.`);
    const argv = args.expand_argument_vars ? words.map((word) => expandPath(word, host.env)) : words;
    return yield* execute(host, argv, words, args);
  },
});
