import { basename, dirname, join, resolve } from 'node:path';
import { ensureDirectory, ensureFile } from '../../module/ensure.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, path, raw } from '../../module/params.ts';

export default defineModule({
  name: 'ansible.builtin.fetch',
  summary: "Copy a file of the host to the controller's side, which here is the same machine.",
  notes: ["The copy is written by the task's user. On an agent it stays on the host."],
  unpredictable: true,
  params: {
    src: path('The file.', { required: true }),
    dest: path('The folder under which it is kept as `HOST/PATH`.', { required: true }),
    flat: bool('`dest` is the file itself, or its folder if it ends in `/`.', { default: false }),
    fail_on_missing: bool('Fail if there is no such file.', { default: true }),
    validate_checksum: bool('Has no effect, since nothing is sent.', { aliases: ['validate_md5'] }),
    mode: raw('Has no effect, as in Ansible.'),
  },

  async *converge({ src, dest, flat, fail_on_missing }, host, task) {
    const stats = host.stat(src);
    if (!stats?.isFile()) {
      const msg = `${src} ${stats ? 'is not a file' : 'does not exist'}`;
      return fail_on_missing ? fail(msg) : { msg, file: src };
    }
    if (flat && !dest.endsWith('/') && host.stat(dest)?.isDirectory()) fail(`${dest} is a folder: end it with a slash`);
    const target = flat
      ? resolve(dest, dest.endsWith('/') ? basename(src) : '')
      : resolve(dest, join(String(await task.variable('inventory_hostname')), join('/', src)));
    yield* ensureDirectory(host, dirname(target), { diff: false });
    yield* ensureFile(host, target, { file: src }, { diff: false });
    const checksum = host.digest(src, 'sha1');
    return {
      dest: target,
      file: src,
      checksum,
      remote_checksum: checksum,
      md5sum: host.digest(src, 'md5'),
      remote_md5sum: null,
    };
  },
});
