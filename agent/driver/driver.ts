import { closeSync, fsyncSync, lstatSync, mkdirSync, openSync, type Stats } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Diff } from '#shared/events/events.ts';
import { inFolderOf } from '../host/links.ts';
import type { LocalHost } from '../host/local-host.ts';
import { attributeChange, newFile, resolveOwnership, type StateChange } from '../module/attributes.ts';
import type { Applied, Change, Link, Mkdir, Remove, SetAttributes, Write } from '../module/change.ts';
import type { Invocation } from '../module/invocation.ts';
import { fail } from '../module/module.ts';
import { stateOf } from '../module/path-info.ts';
import { setAttributes } from './attributes.ts';
import { backUp } from './backup.ts';
import { contentDiff, folderContent, stateDiff } from './diff.ts';
import { placeLink, removeEntry } from './entries.ts';
import { finalMode, writeFile } from './write.ts';

type PathChange = Write | SetAttributes | Mkdir | Link | Remove;

/** Another program may make the same folder between the module's look and now. */
function makeFolder(path: string): void {
  try {
    mkdirSync(path);
  } catch (error) {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

/** Carries out one task's changes. It alone knows about check mode, diffs and the observer. */
export class Driver {
  private readonly host: LocalHost;
  private readonly invocation: Invocation;
  changed = false;
  private readonly shown: Diff[] = [];
  /** Ansible shows all that happens to one path, other than to its content, as one diff. */
  private readonly states = new Map<string, StateChange>();
  /** The link made last. What is done to its target is shown under the link's name. */
  private linked: string | undefined;
  private readonly unsynced = new Set<string>();

  constructor(host: LocalHost, invocation: Invocation) {
    this.host = host;
    this.invocation = invocation;
  }

  get diffs(): Diff[] {
    return [...this.shown, ...[...this.states.values()].map((state) => stateDiff(state))];
  }

  async apply(change: Change): Promise<Applied> {
    const { check, diff, observer, signal } = this.invocation;
    signal?.throwIfAborted();
    const shown = diff && change.diff !== false && !change.incidental;
    const own = typeof change.diff === 'object' ? change.diff : undefined;
    let diffs = !shown ? [] : own ? [own] : 'path' in change ? await this.describe(change) : [];
    if (shown && 'path' in change && this.isPrivate(change)) diffs = diffs.map((one) => ({ ...one, restricted: true }));
    const note = 'path' in change ? { kind: change.kind, path: resolve(change.path) } : { kind: change.kind };
    let announced = false;
    const announce = async (): Promise<void> => {
      if (!announced && !change.incidental) await observer.before(note);
      announced = true;
    };
    let applied: Applied = {};
    if (!check) {
      try {
        applied = await this.perform(change, announce, shown && !own);
      } finally {
        this.host.readings.outdate(note.path);
      }
      if (!change.incidental) await observer.after(note);
    }
    this.shown.push(...diffs);
    this.changed ||= !change.incidental;
    return applied;
  }

  /** Makes the task's renames last. Once for each folder is enough, and a copy of thousands of files needs no more. */
  syncFolders(): void {
    for (const folder of this.unsynced) {
      let fd: number | undefined;
      try {
        fd = openSync(folder, 'r');
        fsyncSync(fd);
      } catch {
        // The folder has been removed since, may not be read, or is on a file system that has nothing to sync.
      } finally {
        if (fd !== undefined) closeSync(fd);
      }
    }
    this.unsynced.clear();
  }

  private async perform(change: Change, announce: () => Promise<void>, shown: boolean): Promise<Applied> {
    if ('path' in change) {
      const folder = dirname(change.path);
      if (!this.host.stat(folder)?.isDirectory()) fail(`Destination directory ${folder} does not exist`);
      this.unsynced.add(folder);
      return inFolderOf(change.path, (entry) => this.performAt(entry, change, announce, shown));
    }
    this.syncFolders();
    await announce();
    if (change.kind === 'run') return { command: await this.host.query(change, { opaque: true }) };
    return change.kind === 'request' ? { response: await this.host.fetch(change) } : { answer: await change.execute() };
  }

  private async performAt(
    entry: string,
    change: PathChange,
    announce: () => Promise<void>,
    shown: boolean,
  ): Promise<Applied> {
    const { host } = this;
    if (change.kind === 'write') {
      return writeFile(host, change, entry, {
        accepted: announce,
        warn: (message) => this.invocation.task.warn(message),
      });
    }
    // An unknown owner must fail before anything is made.
    if (change.kind === 'mkdir') await resolveOwnership(host, change.attributes ?? {});
    await announce();
    if (change.kind === 'attributes') await setAttributes(host, entry, change);
    else if (change.kind === 'link') await placeLink(entry, change);
    else if (change.kind === 'mkdir') {
      const { path, attributes = {} } = change;
      makeFolder(entry);
      if (shown) this.noteState(path, await attributeChange(host, lstatSync(entry), attributes));
      await setAttributes(host, entry, { path, attributes });
    } else {
      const old = change.backup ? host.lstat(entry) : undefined;
      const applied = old?.isFile() ? { backupFile: await backUp(host, change.path, entry, old) } : {};
      removeEntry(entry);
      return applied;
    }
    return {};
  }

  /** Whether not everyone may read the file, before or after. */
  private isPrivate(change: PathChange): boolean {
    const { host } = this;
    const old = host.stat(change.path);
    const after = change.kind === 'write' ? finalMode(host, change, old) : ~0;
    return !(after & (old?.mode ?? ~0) & 0o004 && isOpenToAll(host, dirname(resolve(change.path))));
  }

  private noteState(path: string, { before, after }: StateChange): void {
    const known = this.states.get(path);
    this.states.set(path, {
      before: { path, ...before, ...known?.before },
      after: { path, ...known?.after, ...after },
    });
  }

  private async describeWrite(write: Write, old: Stats | undefined): Promise<Diff[]> {
    const { host } = this;
    const diffs = [await contentDiff(host, write, old)];
    if (write.diff !== 'edit' || (!old && this.invocation.check)) return diffs;
    const change = await attributeChange(host, old ?? newFile(host), write.attributes ?? {});
    return Object.keys(change.after).length > 0
      ? [...diffs, stateDiff(change, `${write.path} (file attributes)`)]
      : diffs;
  }

  private async describe(change: PathChange): Promise<Diff[]> {
    const { host } = this;
    const { path } = change;
    const old = host.lstat(path);
    if (change.kind === 'write' && change.diff === 'state') {
      this.noteState(path, { before: { state: 'absent' }, after: { state: 'touch' } });
      if (!this.invocation.check)
        this.noteState(path, await attributeChange(host, newFile(host), change.attributes ?? {}));
      return [];
    }
    if (change.kind === 'write') return this.describeWrite(change, old?.isFile() ? old : undefined);
    if (change.kind === 'attributes') {
      if (!old || change.diff === 'content') return [];
      const state = await attributeChange(host, old, change.attributes);
      if (Object.keys(state.after).length === 0) return [];
      if (change.diff === 'edit') return [stateDiff(state, `${path} (file attributes)`)];
      const link = this.linked && host.realPath(this.linked, { anyLink: true }) === path ? this.linked : path;
      this.noteState(link, state);
      return [];
    }
    const made = change.kind === 'link' ? (change.hard ? 'hard' : 'link') : 'directory';
    const state: StateChange = {
      before: { state: stateOf(old) },
      after: { state: change.kind === 'remove' ? 'absent' : made },
    };
    if (change.kind === 'remove' && old?.isDirectory()) state.before.path_content = folderContent(host, path);
    if (change.kind === 'link') this.linked = path;
    const relinked = change.kind === 'link' && !change.hard && old?.isSymbolicLink();
    this.noteState(path, relinked ? { before: { src: host.readLink(path) }, after: { src: change.target } } : state);
    return [];
  }
}

/** A world-readable file in a private folder is as private as that folder. */
function isOpenToAll(host: LocalHost, folder: string): boolean {
  return folder === '/' || (((host.stat(folder)?.mode ?? 1) & 0o001) !== 0 && isOpenToAll(host, dirname(folder)));
}
