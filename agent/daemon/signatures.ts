import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replacePrivateFile } from '#shared/private-file.ts';
import { runtimeFolder } from './folder.ts';

/** The paths that the last run keeps. Of one whose `content` is not managed, such as a log, only the attributes count. */
export type Managed = Map<string, { readonly content: boolean; signature: string }>;

/** Differs once a path may have been changed. It only ever calls for a run, and never spares one a check. */
export function signatureOf(path: string, content: boolean): string {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return '';
    const attributes = `${stats.mode} ${stats.uid} ${stats.gid}`;
    return (content && stats.isFile()) || stats.isSymbolicLink()
      ? `${attributes} ${stats.ino} ${stats.size} ${stats.ctimeMs}`
      : attributes;
  } catch {
    return '';
  }
}

function file(): string {
  return join(runtimeFolder(), 'managed.json');
}

export function readManaged(): Managed {
  try {
    return new Map(JSON.parse(readFileSync(file(), 'utf8')));
  } catch {
    return new Map();
  }
}

export function writeManaged(managed: Managed): void {
  replacePrivateFile(file(), JSON.stringify([...managed]), { alone: true });
}
