import type { Completion, Invocation } from '../module/invocation.ts';

/** Runs modules for one run of a playbook. */
export class ModuleRunner {
  constructor(readonly baseEnvironment: Record<string, string>) {}

  async run(invocation: Invocation): Promise<Completion> {
    throw new Error(`${invocation.module} cannot run yet`);
  }

  async close(): Promise<void> {}
}
