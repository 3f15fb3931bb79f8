import { basename, join } from 'node:path';
import { encodeText } from '#shared/python/codecs.ts';
import { toJson } from '#shared/python/json.ts';
import { str as pythonText } from '#shared/python/repr.ts';
import { isDict, type Value } from '#shared/values/value.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, path, raw } from '../../module/params.ts';
import { decrypt } from '../../module/project-file.ts';
import { placeFile, placingParams } from './placing.ts';

function textOf(content: Value): string {
  return isDict(content) || Array.isArray(content) ? toJson(content) : pythonText(content);
}

export default defineModule({
  name: 'ansible.builtin.copy',
  summary: 'Copy a file or a folder, or write given content.',
  params: {
    src: path('A file or folder under `files`. A folder whose name ends in `/` stands for what it holds.'),
    content: raw('The text to write, in place of `src`. A list or dict is written as JSON.'),
    ...placingParams,
    remote_src: bool("`src` is on the host, and not the project's.", { default: false }),
    local_follow: bool("Copy what the links in a project's folder lead to, and not the links.", { default: true }),
    decrypt,
  },
  rules: { oneOf: [['src', 'content']] },

  async *converge(args, host, task) {
    const { src, content, dest, remote_src } = args;
    if (src && content !== undefined) fail('src and content are mutually exclusive');
    if (!src)
      return yield* placeFile(host, { content: encodeText(textOf(content ?? fail('src is empty'))) }, args, task);
    const source = remote_src ? src : await task.find('files', src);
    const stats = host.stat(source) ?? fail(`Source ${src} not found`);
    const open = async (file: string, size?: number): Promise<Buffer | { file: string; size?: number }> =>
      (args.decrypt && !remote_src ? await task.decrypt(file) : undefined) ?? { file, size };
    if (!stats.isDirectory()) {
      return yield* placeFile(
        host,
        { content: await open(source, stats.size), path: source, name: basename(source), remote: remote_src },
        args,
        task,
      );
    }
    const { copyFromHost, copyFromProject } = await import('./copy-folder.ts');
    const target = src.endsWith('/') ? dest : join(dest, basename(src));
    if (remote_src) {
      const fresh = !host.exists(dest);
      yield* copyFromHost(host, source, target, args);
      return { dest: fresh ? dest : join(target, src.endsWith('/') ? '/' : ''), src, checksum: null, md5sum: null };
    }
    const [only, other] = yield* copyFromProject(host, source, target, args, open);
    if (!only || other || !host.exists(only))
      return { dest: join(dest, '/'), src: src.startsWith('/') ? src : source + (/\/\.?$/.exec(src)?.[0] ?? '') };
    return { dest: only, checksum: host.digest(only, 'sha1'), md5sum: host.digest(only, 'md5') };
  },
});
