import { join } from 'node:path';
import type { Host } from '../../host/host.ts';
import { newFile } from '../../module/attributes.ts';
import type { Changes, Content } from '../../module/change.ts';
import { digestOf, holds } from '../../module/content.ts';
import { ensureDirectory, ensureFile } from '../../module/ensure.ts';
import { writeParams } from '../../module/file-params.ts';
import { fail, type Result, type TaskContext } from '../../module/module.ts';
import { type Args, bool, path, permissions, str } from '../../module/params.ts';

/** What `copy` and `template` share. */
export const placingParams = {
  dest: path('Where it goes. A path that ends in `/` is a folder, and is made if need be.', { required: true }),
  force: bool('Replace a file that differs. If not, only a missing file is written.', { default: true }),
  follow: bool('Write to the target of a link at `dest`, and not over the link.', { default: false }),
  ...writeParams,
  mode: permissions("Its permissions: octal (`'0644'`), symbolic (`u=rw,go=r`), or `preserve` for the source's."),
  directory_mode: permissions('The permissions of the folders that are made.'),
  checksum: str('The SHA-1 that the content must have.'),
};

export type Placing = Args<typeof placingParams>;

interface Source {
  readonly content: Content;
  /** The file that it is from, if there is one. */
  readonly path?: string;
  /** What it is called when `dest` is a folder. */
  readonly name?: string;
  /** It is a file of the host, and not of the project. */
  readonly remote?: boolean;
}

export function modeFor(host: Host, { mode }: Pick<Placing, 'mode'>, source: string | undefined): Placing['mode'] {
  if (mode !== 'preserve') return mode;
  // Ansible keeps `content` in a private temporary file, and that is then the source.
  return source === undefined ? 0o600 : (host.stat(source)?.mode ?? 0o600) & 0o7777;
}

/** Puts one file in place, and gives the result that Ansible's `copy` does. */
export async function* placeFile(host: Host, source: Source, args: Placing, task: TaskContext): Changes<Result> {
  const { content, name } = source;
  let { dest } = args;
  let old = host.lstat(dest);
  if (dest.endsWith('/') || (old?.isSymbolicLink() ? host.stat(dest) : old)?.isDirectory()) {
    if (name === undefined) fail('can not use content with a dir as dest');
    if (!host.exists(dest))
      yield* ensureDirectory(host, dest, {
        owner: args.owner,
        group: args.group,
        mode: args.directory_mode,
        diff: false,
      });
    dest = join(dest, name);
  }
  if (args.follow && host.readLink(dest) !== undefined) dest = host.realPath(dest);
  if (dest !== args.dest) old = host.lstat(dest);
  if (!args.force && old) {
    host.manages(dest);
    return { dest, src: source.path, msg: source.remote ? 'file already exists' : undefined };
  }
  const checksum = task.resultUnread && !args.checksum ? undefined : await digestOf(host, content, 'sha1');
  if (args.checksum && args.checksum !== checksum) {
    fail('The content does not have the checksum that was given.', { checksum, expected_checksum: args.checksum });
  }
  const options = {
    ...args,
    owner: args.owner,
    group: args.group,
    mode: modeFor(host, args, source.path),
    follow: false,
    origin: source.path,
    diff: source.remote ? (false as const) : undefined,
  };
  // As in Ansible, a file of the host that replaces another takes nothing over from it.
  if (source.remote && old && !(await holds(host, dest, old, content))) {
    options.mode ??= modeFor(host, { mode: 'preserve' }, source.path);
    options.owner ??= String(host.uid);
    options.group ??= String(newFile(host).gid);
  }
  const { contentChanged, backupFile } = yield* ensureFile(host, dest, content, options, old);
  if (!contentChanged || task.resultUnread) return { dest, path: dest, checksum };
  return { dest, checksum, md5sum: await digestOf(host, content, 'md5'), src: source.path, backup_file: backupFile };
}
