import { closeSync, constants, fsyncSync, openSync, type Stats } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { split } from '#shared/python/shlex.ts';
import { lstat } from '../host/links.ts';
import type { LocalHost } from '../host/local-host.ts';
import { resolveOwnership } from '../module/attributes.ts';
import type { Applied, Write } from '../module/change.ts';
import { expandPath } from '../module/conversion.ts';
import { resolveMode } from '../module/mode.ts';
import { fail } from '../module/module.ts';
import { setAttributes, setLabels } from './attributes.ts';
import { backUp, hasBackup } from './backup.ts';
import { Draft, pour } from './draft.ts';

interface WriteHooks {
  /** The new content has been accepted, and is about to replace the old. */
  accepted(): Promise<void>;
  warn(message: string): void;
}

/** The ways in which a file can be writable and yet not replaceable. */
const IRREPLACEABLE = new Set(['EPERM', 'EACCES', 'EBUSY', 'EXDEV', 'EROFS', 'ETXTBSY', 'ENOENT']);

/** The permissions that a written file ends with. */
export function finalMode(host: LocalHost, { attributes }: Write, old: Stats | undefined): number {
  const mode = old ? old.mode & 0o7777 : 0o666 & ~host.umask;
  return attributes?.mode === undefined
    ? mode
    : resolveMode(attributes.mode, { mode, directory: false, umask: host.umask });
}

async function validate(host: LocalHost, write: Write, candidate: string): Promise<void> {
  const command = write.validate ?? '';
  if (!command.includes('%s')) fail(`validate must contain %s: ${command}`);
  const argv = split(command).map((word) =>
    expandPath(word, host.env).replace(/%([s%])/g, (_, letter) => (letter === 's' ? candidate : '%')),
  );
  const { rc, stdout, stderr } = await host.query({ argv }, { opaque: true });
  if (rc === 0) return;
  const edited = write.diff === 'content' || write.diff === 'edit';
  fail(`failed to validate${edited ? `: rc:${rc} error:${stderr}` : ''}`, { exit_status: rc, stdout, stderr });
}

async function replace(host: LocalHost, write: Write, entry: string, hooks: WriteHooks): Promise<void> {
  const { path, attributes = {}, times } = write;
  const found = lstat(entry);
  const old = found?.isFile() ? found : undefined;
  if (found && !old && !found.isSymbolicLink()) fail(`${path} is not a regular file`);
  const ownership = await resolveOwnership(host, attributes);
  const mode = finalMode(host, write, old);
  const draft = new Draft(host, entry);
  try {
    await draft.fill(write.content);
    draft.own(ownership, old);
    if (write.validate) {
      // Validators such as visudo judge the permissions too.
      if (attributes.mode !== undefined) draft.setMode(mode);
      await validate(host, write, resolve(dirname(path), draft.name)).catch(async (error) => {
        // Ansible has made its backup by now. One is enough, however often an agent tries again.
        if (old && write.backup && !(await hasBackup(host, path))) await backUp(host, path, entry, old);
        throw error;
      });
    }
    await hooks.accepted();
    const lost = old && (await draft.inherit(old, mode));
    if (lost) hooks.warn(`Any ACL or extended attribute of ${path} is not kept: ${lost}`);
    draft.setMode(mode);
    if (times) draft.setTimes(times.access ?? Date.now() / 1000, times.modification ?? Date.now() / 1000);
    draft.replace();
  } finally {
    draft.close();
  }
}

async function overwrite(host: LocalHost, write: Write, entry: string, hooks: WriteHooks): Promise<void> {
  // The old content is only given up once all of the new has been read.
  const candidate = host.stage('', write.path);
  const staged = openSync(candidate, 'w');
  await pour(host, write.content, staged).finally(() => closeSync(staged));
  if (write.validate) await validate(host, write, candidate);
  await hooks.accepted();
  const fd = openSync(entry, constants.O_WRONLY | constants.O_TRUNC | constants.O_NOFOLLOW);
  try {
    await pour(host, { file: candidate }, fd);
    if (lstat(entry)?.blocks) fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
  await setAttributes(host, entry, { path: write.path, attributes: write.attributes ?? {} });
}

/** The one way in which a file gets new content. `entry` is its path through its pinned folder. */
export async function writeFile(host: LocalHost, write: Write, entry: string, hooks: WriteHooks): Promise<Applied> {
  let backupFile: string | undefined;
  const accepted = async (): Promise<void> => {
    await hooks.accepted();
    const old = write.backup ? lstat(entry) : undefined;
    if (old?.isFile()) backupFile ??= await backUp(host, write.path, entry, old);
  };
  try {
    await replace(host, write, entry, { ...hooks, accepted });
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (!write.unsafeWrites || !IRREPLACEABLE.has(code) || !lstat(entry)) throw error;
    await overwrite(host, write, entry, { ...hooks, accepted });
  }
  await setLabels(host, write.path, write.attributes ?? {});
  return backupFile ? { backupFile } : {};
}
