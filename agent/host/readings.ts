import { Postponed } from './postponed.ts';

/** The host also changes by itself, as when a service dies, and a task that waits for that must get to see it. */
const LIFE_MILLISECONDS = 3000;

interface Reading {
  readonly paths: readonly string[];
  readonly value: unknown;
  readonly expires: number;
}

/** What modules have read about the host, shared between tasks. */
export class Readings {
  private readonly kept = new Map<string, Reading>();
  /** What the executor has read of the project, which any change could touch. */
  readonly ofProject = new Map<string, unknown>();
  readonly postponed = new Postponed();
  /** Counts changes, so that another process can tell whether its own readings still hold. */
  generation = 0;

  get<T>(key: string, paths: readonly string[], read: () => T): T {
    const now = process.uptime() * 1000;
    const reading = this.kept.get(key);
    if (reading && now < reading.expires) return reading.value as T;
    const value = read();
    this.kept.set(key, { paths, value, expires: now + LIFE_MILLISECONDS });
    if (value instanceof Promise) value.catch(() => this.kept.delete(key));
    return value;
  }

  /** Drops what a change to this path could outdate; with no path, everything. */
  outdate(changed?: string): void {
    this.generation++;
    this.ofProject.clear();
    const touches = (path: string): boolean => `${changed}/`.startsWith(`${path}/`) || path.startsWith(`${changed}/`);
    for (const [key, { paths }] of this.kept) if (changed === undefined || paths.some(touches)) this.kept.delete(key);
  }
}
