import { builtinName } from '#shared/playbook/model.ts';
import type { Touch } from '../executor/stage.ts';

const MOST_PATHS = 100_000;

/** The files that have had a secret put in them. A later diff of one would show it, as an old line or as context. */
export class SecretPaths {
  private readonly paths: Set<string>;

  constructor(known: readonly string[] = []) {
    this.paths = new Set(known);
  }

  get all(): string[] {
    return [...this.paths].slice(-MOST_PATHS);
  }

  /** Notes what a task did, and tells whether it came to such a file. */
  note({ module, secret, kept, written }: Touch): boolean {
    const paths = [...kept, ...written];
    const holds = paths.some((path) => this.paths.has(path));
    const name = builtinName(module);
    if (secret && name !== 'file') for (const path of paths) this.paths.add(path);
    else if (name === 'template' || name === 'copy') for (const path of written) this.paths.delete(path);
    return holds;
  }
}
