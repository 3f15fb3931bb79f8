import { basename } from 'node:path';
import type { Host } from '../host/host.ts';
import type { TaskContext } from './module.ts';
import { bool } from './params.ts';

export const decrypt = bool('Open a project file that is a vault.', { default: true });

/** A path at which a program can read one of the project's `files`: the file itself, or its plain copy if it is a vault. */
export async function projectFile(host: Host, task: TaskContext, name: string, open = true): Promise<string> {
  const path = await task.find('files', name);
  const plain = open && host.stat(path)?.isFile() ? await task.decrypt(path) : undefined;
  return plain ? host.stage(plain, basename(path)) : path;
}
