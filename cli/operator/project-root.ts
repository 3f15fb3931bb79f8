import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { diskFiles } from '#agent/project/disk-files.ts';
import { USUAL_INVENTORIES } from '#server/publishing/collect.ts';
import { isInside } from '#shared/scope/paths.ts';
import { SETTINGS_FILES } from '#shared/settings/file.ts';
import { TowlineError } from '#shared/source/error.ts';

/** These lie at the top of a project. */
const TOP = [...SETTINGS_FILES, 'ansible.cfg'];
/** These may also lie further down, beside the playbooks. */
const PARTS = ['roles', 'group_vars', 'host_vars', ...USUAL_INVENTORIES];

function has(folder: string, names: readonly string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

/** A home folder holds keys and much else, whatever playbook may lie there too. */
function holdsHome(folder: string): boolean {
  return (
    existsSync(homedir()) && isInside(realpathSync(folder), realpathSync(homedir())) && !has(folder, SETTINGS_FILES)
  );
}

/** Where the playbook lies, then each folder above it up to the current one, which is where Ansible would have been run. */
function foldersOf(playbook: string): string[] {
  const folder = dirname(playbook);
  return [folder, ...(folder !== process.cwd() && isInside(process.cwd(), folder) ? foldersOf(folder) : [])];
}

/**
 * The folder that a target stands for: itself, or the project that a playbook lies in. All of it is read, so for a
 * command that `sends` it, a playbook's folder must look like a project's.
 */
export function projectRoot(target: string, sends: boolean): string {
  // A shell variable that is not set would otherwise stand for the current folder.
  if (target === '') throw new TowlineError("The project's name is empty");
  const kind = diskFiles.kind(resolve(target));
  if (!kind) throw new TowlineError(`${target} does not exist`);
  const above = kind === 'file' ? foldersOf(resolve(target)).filter((folder) => !holdsHome(folder)) : [];
  const project = above.find((folder) => has(folder, TOP)) ?? above.findLast((folder) => has(folder, PARTS));
  const root = project ?? (kind === 'file' ? dirname(resolve(target)) : resolve(target));
  if (holdsHome(root)) {
    throw new TowlineError(`A project is a whole folder, and ${root} holds all of your home`, {
      hint: 'Move the project into a folder of its own. If it is all that lies here, add a towline.yml.',
    });
  }
  if (kind === 'directory' || project || !sends) return root;
  throw new TowlineError(`All of ${root} would be sent with ${target}, and it does not look like a project's folder`, {
    hint: 'To send it all the same, name the folder, and the playbook with --playbook.',
  });
}
