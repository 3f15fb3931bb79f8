import { chmodSync, constants, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { replacePrivateFile } from '#shared/private-file.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Tree } from '#shared/wire/content.ts';
import { checkedBlob } from './blobs.ts';
import { agentFolder, runtimeFolder } from './folder.ts';
import { bootId } from './processes.ts';
import { namesIn } from './state.ts';

/** What the folder holds. Its files are not synced, so the record counts for one boot only. */
interface Laid {
  readonly boot: string;
  readonly hash: string;
  readonly tree: Tree;
}

function readLaid(record: string): Laid | undefined {
  try {
    const laid: Laid = JSON.parse(readFileSync(record, 'utf8'));
    return laid.boot === bootId() ? laid : undefined;
  } catch {
    return undefined;
  }
}

function inside(root: string, path: string): string {
  const whole = join(root, path);
  if (`${whole}/`.startsWith(`${root}/`)) return whole;
  throw new TowlineError(`The manifest was refused: ${path} lies outside the project`);
}

/**
 * Puts a tree's files on disk, and gives their folder. That is the same for every revision, since `playbook_dir` and
 * `role_path` find their way into the files that a project writes.
 */
export function layProject(hash: string, tree: Tree): string {
  const root = join(agentFolder(), 'project');
  const record = join(runtimeFolder(), 'project.json');
  const laid = existsSync(root) ? readLaid(record) : undefined;
  if (laid?.hash === hash) return root;
  rmSync(record, { force: true });

  const before = new Map(laid?.tree.files.map((file) => [file.path, file]));
  const kept = new Set<string>();
  for (const { path, hash: content, mode } of tree.files) {
    if (before.get(path)?.hash !== content || before.get(path)?.mode !== mode) continue;
    for (let part = inside(root, path); part !== root; part = dirname(part)) kept.add(part);
  }
  const clear = (folder: string): void => {
    for (const path of namesIn(folder).map((name) => join(folder, name))) {
      if (!kept.has(path)) rmSync(path, { recursive: true, force: true });
      else if (!before.has(path.slice(root.length + 1))) clear(path);
    }
  };
  mkdirSync(root, { recursive: true });
  clear(root);
  for (const folder of tree.folders) mkdirSync(inside(root, folder), { recursive: true });
  for (const file of tree.files) {
    const path = inside(root, file.path);
    if (kept.has(path) && existsSync(path)) continue;
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(checkedBlob(file.hash), path, constants.COPYFILE_FICLONE);
    chmodSync(path, (file.mode & 0o777) | 0o400);
  }
  replacePrivateFile(record, JSON.stringify({ boot: bootId(), hash, tree }), { alone: true });
  return root;
}
