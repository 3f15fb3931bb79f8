import { type FSWatcher, statSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf } from '#shared/source/error.ts';
import { log } from './log.ts';
import { type Managed, signatureOf } from './signatures.ts';

/** Lets an editor finish saving. */
const SETTLE_MS = 50;
/** Runs for drift may come this many at once, and then one for each interval, so a fight with another program stays cheap. */
const BURST = 10;
const REFILL_MS = 15_000;
/** A path may call for this many runs in a row that find nothing to do, before it has to wait ever longer. */
const FREE_FALSE_ALARMS = 3;
const LONGEST_MUTE_MS = 3_600_000;

function identityOf(folder: string): string | undefined {
  try {
    const stats = statSync(folder);
    return stats.isDirectory() ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/** Watches the folders of managed paths. An event only means "look again": a run is asked for if a path differs. */
export class DriftWatch {
  private readonly onDrift: () => void;
  private managed: Managed = new Map();
  private readonly watches = new Map<string, { identity: string; watcher: FSWatcher; names: Set<string> }>();
  private readonly falseAlarms = new Map<string, { count: number; mutedUntil: number }>();
  private suspects: string[] = [];
  private timer: { handle: NodeJS.Timeout; at: number } | undefined;
  /** When the allowance of runs will be whole again. */
  private refilledAt = 0;
  private busy = false;
  private complained = false;

  constructor(onDrift: () => void) {
    this.onDrift = onDrift;
  }

  /** The agent's own changes are no drift. */
  suspend(): void {
    this.busy = true;
  }

  /** Goes on with the paths as a run has left them. `repaired` tells whether that run changed anything, if there was one. */
  resume(managed: Managed, repaired: boolean | undefined): void {
    for (const path of this.suspects.splice(0)) {
      const count = repaired ? 0 : (this.falseAlarms.get(path)?.count ?? 0) + 1;
      const mute = count < FREE_FALSE_ALARMS ? 0 : Math.min(1000 * 2 ** count, LONGEST_MUTE_MS);
      this.falseAlarms.set(path, { count, mutedUntil: performance.now() + mute });
    }
    for (const path of this.falseAlarms.keys()) if (!managed.has(path)) this.falseAlarms.delete(path);
    this.managed = managed;
    this.busy = false;
    this.arm();
    this.look();
  }

  /** Each path is watched from the nearest folder above it that exists. */
  private arm(): void {
    const wanted = new Map<string, { identity: string | undefined; names: Set<string> }>();
    for (const path of this.managed.keys()) {
      for (let child = path; child !== dirname(child); child = dirname(child)) {
        const folder = dirname(child);
        const entry = wanted.getOrInsertComputed(folder, () => ({
          identity: identityOf(folder),
          names: new Set([basename(folder)]),
        }));
        entry.names.add(basename(child));
        if (entry.identity !== undefined) break;
      }
    }
    for (const [folder, { identity, watcher }] of this.watches) {
      if (wanted.get(folder)?.identity === identity) continue;
      watcher.close();
      this.watches.delete(folder);
    }
    for (const [folder, { identity, names }] of wanted) {
      try {
        if (identity === undefined) continue;
        const watcher =
          this.watches.get(folder)?.watcher ??
          watch(folder, (_, name) => this.heard(folder, name)).on('error', () => {});
        this.watches.set(folder, { identity, watcher, names });
      } catch (error) {
        if (!this.complained) log.warn(`Drift in some folders waits for the next scheduled run: ${messageOf(error)}`);
        this.complained = true;
      }
    }
  }

  private heard(folder: string, name: string | null): void {
    if (this.busy || (name !== null && !this.watches.get(folder)?.names.has(name))) return;
    const mutedUntil = this.falseAlarms.get(`${folder}/${name}`)?.mutedUntil ?? 0;
    this.lookAt(Math.max(performance.now() + SETTLE_MS, mutedUntil));
  }

  private lookAt(at: number): void {
    if (this.timer && this.timer.at <= at) return;
    clearTimeout(this.timer?.handle);
    const handle = setTimeout(() => {
      this.timer = undefined;
      if (this.busy) return;
      this.arm();
      this.look();
    }, at - performance.now());
    this.timer = { handle, at };
  }

  private look(): void {
    const now = performance.now();
    const differing = [...this.managed]
      .filter(([path, { content, signature }]) => signatureOf(path, content) !== signature)
      .map(([path]) => path);
    if (differing.length === 0) return;
    const unmuted = differing.reduce(
      (first, path) => Math.min(first, this.falseAlarms.get(path)?.mutedUntil ?? 0),
      Number.POSITIVE_INFINITY,
    );
    const allowed = Math.max(unmuted, this.refilledAt - (BURST - 1) * REFILL_MS);
    if (allowed > now) {
      this.lookAt(allowed);
      return;
    }
    this.refilledAt = Math.max(this.refilledAt, now) + REFILL_MS;
    this.suspects = differing;
    log.info(
      { paths: differing.slice(0, 20) },
      `${differing[0]}${differing.length > 1 ? ` and ${differing.length - 1} more` : ''} changed`,
    );
    this.busy = true;
    this.onDrift();
  }
}
