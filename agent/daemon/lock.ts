import { closeSync, mkdirSync, openSync, readdirSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runtimeFolder } from './folder.ts';
import { isAlive, isAncestor, pidOf, processName } from './processes.ts';

type Release = () => void;

const PATIENCE_MS = 1000;

function withdraw(claim: string): void {
  try {
    unlinkSync(claim);
  } catch {
    // Another process swept it first; and a claim that cannot be deleted still ends with its process.
  }
}

/** The live claims but our own. A task that calls Towline works under its caller's claim, or it would wait for ever. */
function rivals(folder: string, own: string): string[] {
  return readdirSync(folder).filter((name) => {
    if (name === own) return false;
    if (isAlive(name)) return !isAncestor(name);
    withdraw(join(folder, name));
    return false;
  });
}

/**
 * Node has no flock(2). Each contender instead files a claim under its own process's name, then looks for others, and
 * steps back if it sees one. Of two that meet, at least one sees the other; and a dead process's claim is void.
 */
async function acquireLock(name: string): Promise<Release> {
  const folder = join(runtimeFolder(), `${name}.lock`);
  const own = processName(process.pid) ?? String(process.pid);
  const claim = join(folder, own);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  let tellAt = Date.now() + PATIENCE_MS;
  for (;;) {
    closeSync(openSync(claim, 'w', 0o600));
    const [holder] = rivals(folder, own);
    if (holder === undefined) return () => withdraw(claim);
    withdraw(claim);
    if (Date.now() >= tellAt) {
      tellAt = Number.POSITIVE_INFINITY;
      // Unlike a write to the stream, this does not end the process if nobody reads.
      console.error(`Waiting for another Towline process on this host (${pidOf(holder)}).`);
    }
    await new Promise((resume) => setTimeout(resume, 20 + Math.random() * 60));
  }
}

/** The one lock that the agent's runs and `apply` share. It waits for its turn, and dies with its holder. */
export async function acquireRunLock(): Promise<Release> {
  try {
    return await acquireLock('run');
  } catch (error) {
    // A user with no home to write in has no agent either, and `apply` must still work for them.
    if (['EACCES', 'EROFS', 'ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return () => {};
    throw error;
  }
}

const turns = new Map<string, Promise<unknown>>();

/** Does some work under a named lock, which keeps out other processes and other callers in this one. */
export function exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
  const locked = async (): Promise<T> => {
    const release = await acquireLock(name);
    try {
      return await work();
    } finally {
      release();
    }
  };
  const turn = (turns.get(name) ?? Promise.resolve()).then(locked, locked);
  turns.set(
    name,
    turn.then(
      () => {},
      () => {},
    ),
  );
  return turn;
}
