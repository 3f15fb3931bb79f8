import { defineModule, fail } from '../../../module/module.ts';
import { choice, str } from '../../../module/params.ts';
import { program } from '../../../module/run.ts';
import { recorded } from './database.ts';
import { outputOf, whenUnlocked } from './tools.ts';

export default defineModule({
  name: 'ansible.builtin.dpkg_selections',
  summary: 'Hold a Debian package at its version, or release it.',
  notes: ['It installs and removes nothing.'],
  params: {
    name: str('The package.', { required: true }),
    selection: choice('What dpkg is to do with it.', ['install', 'hold', 'deinstall', 'purge'], { required: true }),
  },

  async *converge({ name, selection }, host) {
    const before = recorded(host, name)?.selection;
    if (!before) fail(`Failed to find package '${name}' to perform selection '${selection}'.`);
    if (before !== selection) {
      const argv = [program(host, 'dpkg'), '--set-selections'];
      const done = yield* whenUnlocked(argv, { lock_timeout: 60 }, { stdin: `${name} ${selection}\n` });
      if (done) outputOf(argv, done);
    }
    return { before, after: selection };
  },
});
