import { defineModule } from '../../module/module.ts';
import { str } from '../../module/params.ts';
import { outcomeOf } from './execution.ts';

export default defineModule({
  name: 'ansible.builtin.raw',
  summary: 'Run a command through a shell, and give its output untrimmed.',
  freeForm: 'cmd',
  unpredictable: true,
  params: {
    cmd: str('The command.', { required: true }),
    executable: str('The shell.', { default: '/bin/sh' }),
  },

  async *converge({ cmd, executable }) {
    const { command } = yield { kind: 'run', argv: [executable, '-c', cmd] };
    return command && outcomeOf(command);
  },
});
