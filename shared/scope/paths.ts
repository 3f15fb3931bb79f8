import { homedir } from 'node:os';
import { dirname, relative, resolve } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** A name for a path that is the same on the server and on every host, wherever each keeps the project and its home. */
export function portablePath(path: string, root: string): string {
  if (isInside(dirname(root), path)) return relative(root, path);
  return isInside(homedir(), path) ? `~/${relative(homedir(), path)}` : path;
}

/** The same for a path as towline.yml has it. */
export function portableInput(written: string, root: string): string {
  return portablePath(resolve(root, written.replace(/^~(?=\/|$)/, homedir)), root);
}
