import { join } from 'node:path';
import { readLiteral } from '#shared/python/literal.ts';
import { compileRegex } from '#shared/python/regex.ts';
import { digestOf } from '../../module/content.ts';
import { ensureFile } from '../../module/ensure.ts';
import { writeParams } from '../../module/file-params.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, path, str } from '../../module/params.ts';
import { decrypt } from '../../module/project-file.ts';

const NEWLINE = Buffer.from('\n');

/** The delimiter's backslashes are Python's escapes. */
function delimiterLine(delimiter: string): Buffer {
  const quoted = delimiter.replace(/\\.|["\n]/gs, (mark) => (mark === '"' ? '\\"' : mark === '\n' ? '\\n' : mark));
  return Buffer.from(String(readLiteral(`"${quoted}"`) ?? delimiter).replace(/(?<!\n)$/, '\n'));
}

export default defineModule({
  name: 'ansible.builtin.assemble',
  summary: "Join a folder's files, in the order of their names, into one.",
  params: {
    src: path('The folder of fragments.', { required: true }),
    dest: path('The file to write.', { required: true }),
    remote_src: bool("`src` is on the host, and not the project's.", { default: true }),
    regexp: str('Take only the files whose names match.'),
    ignore_hidden: bool('Leave out the files whose names start with a dot.', { default: false }),
    delimiter: str('A line to put between the fragments.'),
    decrypt,
    ...writeParams,
  },

  async *converge(args, host, task) {
    const { src, dest, regexp, delimiter, remote_src } = args;
    const folder = remote_src ? src : await task.find('files', src);
    if (!host.stat(folder)?.isDirectory())
      fail(`Source (${src}) ${host.exists(folder) ? 'is not a directory' : 'does not exist'}`);
    const pieces: Buffer[] = [];
    for (const name of host.list(folder)) {
      const path = join(folder, name);
      if (regexp && !compileRegex(regexp).test(name)) continue;
      if ((args.ignore_hidden && name.startsWith('.')) || !host.stat(path)?.isFile()) continue;
      const last = pieces.at(-1);
      if (last && last.at(-1) !== NEWLINE[0]) pieces.push(NEWLINE);
      if (last && delimiter) pieces.push(delimiterLine(delimiter));
      pieces.push(
        (!remote_src && args.decrypt ? await task.decrypt(path) : undefined) ?? host.read(path) ?? Buffer.alloc(0),
      );
    }
    const content = Buffer.concat(pieces);
    const { backupFile } = yield* ensureFile(host, dest, content, {
      ...args,
      follow: false,
      diff: remote_src ? false : undefined,
    });
    const [checksum, md5sum] = [await digestOf(host, content, 'sha1'), await digestOf(host, content, 'md5')];
    return { src, dest, checksum, md5sum, msg: 'OK', backup_file: backupFile };
  },
});
