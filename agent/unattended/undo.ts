import { chmodSync, copyFileSync, mkdirSync, readlinkSync, rmSync, type Stats } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { syncPath } from '#shared/private-file.ts';
import { hashOf } from '#shared/wire/content.ts';
import { agentFolder } from '../daemon/folder.ts';
import { documentsIn, namesIn, Stored } from '../daemon/state.ts';
import { Driver } from '../driver/driver.ts';
import { inFolderOf, lstat, Pin, PlantedLink } from '../host/links.ts';
import { LocalHost } from '../host/local-host.ts';
import { Readings } from '../host/readings.ts';
import type { Change } from '../module/change.ts';
import type { ChangeNote, Invocation } from '../module/invocation.ts';

type Former =
  | { readonly kind: 'absent' }
  | { readonly kind: 'link'; readonly target: string }
  | { readonly kind: 'file'; readonly mode: number; readonly uid: number; readonly gid: number; copied: boolean };

/** A path that has changed, and what it was when its handlers last succeeded. */
interface Entry {
  readonly path: string;
  readonly former: Former;
  /** Every topic that its changes notified, and those of them that are still to be handled. */
  topics: string[];
  open: string[];
  /** How the last change left it. A kill can come before this is known. */
  written?: string | undefined;
}

const FOLDER = 'undo';

function stored(path: string, keeping: 'durable' | 'kept' = 'durable'): Stored<Entry> {
  return new Stored(`${FOLDER}/${hashOf(path)}.json`, keeping);
}

function copyOf(path: string): string {
  return join(agentFolder(), FOLDER, `${hashOf(path)}.copy`);
}

function stamp(path: string): string {
  const stats = lstat(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'absent';
}

function formerOf(entry: string, stats: Stats | undefined): Former | undefined {
  if (!stats) return { kind: 'absent' };
  if (stats.isSymbolicLink()) return { kind: 'link', target: readlinkSync(entry) };
  return stats.isFile()
    ? { kind: 'file', mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid, copied: false }
    : undefined;
}

function copyAside(entry: string, stats: Stats, copy: string): void {
  const pin = Pin.exactly(entry, stats);
  try {
    mkdirSync(dirname(copy), { recursive: true, mode: 0o700 });
    copyFileSync(pin.path, copy);
    chmodSync(copy, 0o600);
    syncPath(copy);
  } finally {
    pin.release();
  }
}

function reversal({ path, former }: Entry): Change {
  if (former.kind === 'absent') return { kind: 'remove', path };
  if (former.kind === 'link') return { kind: 'link', path, target: former.target };
  const attributes = { mode: former.mode, owner: String(former.uid), group: String(former.gid) };
  return former.copied
    ? { kind: 'write', path, content: { file: copyOf(path) }, attributes }
    : { kind: 'attributes', path, attributes };
}

/** Files go back through the driver, as carefully as they came. */
async function apply(change: Change, environment: Readonly<Record<string, string>>): Promise<void> {
  const nothing = async (): Promise<void> => {};
  const host = new LocalHost(environment, new Readings(), () => {});
  const quiet = { check: false, diff: false, observer: { before: nothing, after: nothing }, task: { warn: nothing } };
  const driver = new Driver(host, quiet as unknown as Invocation);
  await driver.apply(change).finally(() => host.close());
  driver.syncFolders();
}

/** Keeps what notifying tasks replace until their handlers have succeeded, in this run or a later one. */
export class Undo {
  private readonly environment: Readonly<Record<string, string>>;
  private readonly entries = new Map<string, Entry>();
  /** Links made in this run. One that leads to a new file must go when that does. */
  private readonly links = new Set<string>();

  constructor(environment: Readonly<Record<string, string>>) {
    this.environment = environment;
    for (const name of documentsIn(FOLDER).filter((each) => each.endsWith('.json'))) {
      const entry = new Stored<Entry>(`${FOLDER}/${name}`, 'durable').read();
      if (entry) this.entries.set(entry.path, entry);
    }
  }

  async before({ kind, path }: ChangeNote, topics: readonly string[]): Promise<void> {
    if (path === undefined || kind === 'mkdir') return;
    if (kind === 'link' && !lstat(path)) this.links.add(path);
    const known = this.entries.get(path);
    if (!known && topics.length === 0) return;
    await inFolderOf(path, (pinned) => {
      const stats = lstat(pinned);
      const former = known?.former ?? formerOf(pinned, stats);
      if (!former) return;
      if (former.kind === 'file' && !former.copied && kind !== 'attributes' && stats?.isFile()) {
        copyAside(pinned, stats, copyOf(path));
        former.copied = true;
      }
      const merged = (earlier: readonly string[] = []): string[] => [...new Set([...earlier, ...topics])];
      const entry = { path, former, topics: merged(known?.topics), open: merged(known?.open) };
      stored(path).write(entry);
      this.entries.set(path, entry);
    }).catch((error) => {
      // A become_user may write where root must not follow. Such a file is not put back.
      if (!(error instanceof PlantedLink)) throw error;
    });
  }

  /** Notes how a path has been left, once a task has changed it or found it right. */
  settled(path: string): void {
    const entry = this.entries.get(path);
    if (!entry || entry.written !== undefined) return;
    entry.written = stamp(path);
    stored(path, 'kept').write(entry);
  }

  /** A handler has passed the word on, so the files that called it answer for these topics too. */
  forward(from: readonly string[], to: readonly string[]): void {
    for (const entry of this.entries.values()) {
      if (!entry.open.some((topic) => from.includes(topic))) continue;
      entry.topics = [...new Set([...entry.topics, ...to])];
      entry.open = [...new Set([...entry.open, ...to])];
      stored(entry.path, 'kept').write(entry);
    }
  }

  /** Drops each copy for which no topic is pending any more. */
  release(isPending: (topic: string) => boolean): void {
    for (const entry of this.entries.values()) {
      entry.open = entry.open.filter(isPending);
      if (entry.open.length === 0) this.drop(entry.path);
    }
    if (this.entries.size > 0) return;
    for (const name of namesIn(join(agentFolder(), FOLDER))) rmSync(join(agentFolder(), FOLDER, name), { force: true });
  }

  /** The paths that notified one of these topics and that nobody else has touched since, with all that they notified. */
  restorable(topics: readonly string[]): { paths: string[]; topics: string[] } {
    const entries = [...this.entries.values()].filter(
      ({ path, open, written }) => open.some((topic) => topics.includes(topic)) && written === stamp(path),
    );
    return {
      paths: entries.map(({ path }) => path).reverse(),
      topics: [...new Set(entries.flatMap((entry) => entry.topics))],
    };
  }

  async putBack(path: string): Promise<void> {
    const entry = this.entries.get(path);
    if (!entry) return;
    for (const link of entry.former.kind === 'absent' ? this.links : []) {
      const leadsHere = lstat(link)?.isSymbolicLink() && resolve(dirname(link), readlinkSync(link)) === path;
      if (leadsHere) await apply({ kind: 'remove', path: link }, this.environment);
    }
    await apply(reversal(entry), this.environment);
    this.drop(path);
  }

  private drop(path: string): void {
    stored(path).remove();
    rmSync(copyOf(path), { force: true });
    this.entries.delete(path);
  }
}
