import type { Completion, Invocation } from '../module/invocation.ts';
import { converge, type Site } from './converge.ts';

let tasks = 0;
let origin: string | undefined;

function enter(folders: readonly (string | undefined)[]): void {
  for (const folder of folders) {
    try {
      if (!folder) continue;
      process.chdir(folder);
      return;
    } catch {
      // A `become_user` may not be allowed in, and Ansible then moves on in the same way.
    }
  }
}

/** Runs a task's module as this process's user, in the task's folder, and in the background if it says so. */
export async function runHere(invocation: Invocation, site: Site): Promise<Completion> {
  const { folder, background } = invocation;
  if (folder !== undefined && folder !== process.cwd()) {
    origin ??= process.cwd();
    enter([folder, site.environment.HOME, '/']);
  }
  tasks++;
  try {
    return await (background ? (await import('./jobs.ts')).runJob(invocation, site) : converge(invocation, site));
  } finally {
    if (--tasks === 0) {
      enter([origin]);
      origin = undefined;
    }
  }
}
