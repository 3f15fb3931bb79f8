import { randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import { defineModule } from '../../module/module.ts';
import { choice, path, str } from '../../module/params.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz0123456789_';

export default defineModule({
  name: 'ansible.builtin.tempfile',
  summary: 'Make a private file or folder with a new name.',
  unpredictable: true,
  params: {
    state: choice('What to make.', ['file', 'directory'], { default: 'file' }),
    path: path("The folder to make it in. Unless told, the system's temporary one."),
    prefix: str('The start of its name.', { default: 'ansible.' }),
    suffix: str('The end of its name.', { default: '' }),
  },

  async *converge({ state, path: folder, prefix, suffix }, host) {
    const random = Array.from({ length: 8 }, () => LETTERS[randomInt(LETTERS.length)]).join('');
    const path = resolve(folder || host.env.TMPDIR || '/tmp', prefix + random + suffix);
    if (state === 'file') yield { kind: 'write', path, content: '', attributes: { mode: 0o600 }, diff: false };
    else yield { kind: 'mkdir', path, attributes: { mode: 0o700 }, diff: false };
    return { path };
  },
});
