import { type Environment, expandPath } from './conversion.ts';
import type { TaskContext } from './module.ts';

/** Where each `async` task keeps its result, as JSON in a file named after the job. */
export async function jobFolder(task: TaskContext, environment: Environment): Promise<string> {
  const chosen = (await task.variable('ansible_async_dir')) ?? environment.ANSIBLE_ASYNC_DIR ?? '~/.ansible_async';
  return expandPath(String(chosen), environment);
}
