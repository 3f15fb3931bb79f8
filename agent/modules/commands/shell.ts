import { quote } from '#shared/python/shlex.ts';
import { defineModule, fail } from '../../module/module.ts';
import { path, str, strings } from '../../module/params.ts';
import { commandParams, execute } from './execution.ts';

export default defineModule({
  name: 'ansible.builtin.shell',
  summary: 'Run a command through a shell.',
  freeForm: 'cmd',
  params: {
    cmd: str('The script.'),
    argv: strings('Words that are quoted and joined, in place of `cmd`.'),
    executable: path('The shell.', { default: '/bin/sh' }),
    ...commandParams,
  },
  rules: { exclusive: [['cmd', 'argv']] },

  async *converge(args, host) {
    const script = args.cmd ?? args.argv?.map(quote).join(' ');
    if (!script?.trim()) fail('no command given', { rc: 257, cmd: null });
    return yield* execute(host, [args.executable || '/bin/sh', '-c', script], args.argv ?? script, args);
  },
});
