import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Managed, readManaged, signatureOf, writeManaged } from '../daemon/signatures.ts';
import { namesIn } from '../daemon/state.ts';
import { isDraftName } from '../driver/draft.ts';
import { lstat } from '../host/links.ts';

/** Collects the paths that a run keeps, each as it was when the run knew it to be right. */
export class ManagedPaths {
  private readonly sweepBefore: number | undefined;
  private readonly paths: Managed = new Map();
  private readonly swept = new Set<string>();
  private opaque = false;

  /** Drafts from before `sweepBefore` were left by a run that was killed. */
  constructor(sweepBefore: number | undefined) {
    this.sweepBefore = sweepBefore;
  }

  add(path: string, content: boolean): void {
    if (/^\/(proc|sys|dev)\//.test(path)) return;
    const known = this.paths.get(path);
    if (!known || (content && !known.content)) this.paths.set(path, { content, signature: signatureOf(path, content) });
    if (this.sweepBefore !== undefined) this.sweep(dirname(path), this.sweepBefore);
  }

  /** With no path, the change could be to anything. */
  changed(path: string | undefined): void {
    const known = path === undefined ? undefined : this.paths.get(path);
    if (path === undefined || !known) this.opaque = true;
    else known.signature = signatureOf(path, known.content);
  }

  /** A run that stopped early has not met all its paths, so those of the run before stay. */
  save(complete: boolean): void {
    for (const [path, entry] of complete ? [] : readManaged()) {
      if (!this.paths.has(path)) this.paths.set(path, { ...entry, signature: signatureOf(path, entry.content) });
    }
    // What the run's own commands did to a file is no drift, or the agent would chase itself.
    if (this.opaque) for (const [path, entry] of this.paths) entry.signature = signatureOf(path, entry.content);
    writeManaged(this.paths);
  }

  private sweep(folder: string, before: number): void {
    if (this.swept.has(folder)) return;
    this.swept.add(folder);
    try {
      for (const name of namesIn(folder).filter(isDraftName)) {
        if ((lstat(join(folder, name))?.ctimeMs ?? before) < before) rmSync(join(folder, name));
      }
    } catch {
      // A folder that this user cannot list or write in holds no draft of theirs.
    }
  }
}
