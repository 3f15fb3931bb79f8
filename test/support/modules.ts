import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ModuleRunner } from '#agent/driver/runner.ts';
import { resolveModule } from '#agent/modules/catalogue.ts';
import { dict } from '#shared/values/plain.ts';

/** Runs modules in `folder`, which is also their project. `heard` gets what the observer and the task are told. */
export function modulesIn(folder) {
  const runner = new ModuleRunner({ PATH: process.env.PATH, HOME: folder });
  onTestFinished(() => runner.close());
  const heard = [];
  const note = (what) => async (change) =>
    void heard.push([what, change.kind, change.path?.replace(folder, '.')].join(' ').trim());
  const task = {
    find: async (_, name) => join(folder, name),
    decrypt: async () => undefined,
    variable: async () => undefined,
    upcoming: async () => [],
    warn: (message) => heard.push(`warn ${message}`),
  };
  const observer = {
    before: note('before'),
    after: note('after'),
    manages: (path) => heard.push(`manages ${path.replace(folder, '.')}`),
  };
  async function run(name, args, more = {}) {
    const { result, diffs } = await runner.run({
      module: resolveModule(name),
      args: dict(args),
      folder,
      check: false,
      diff: false,
      environment: {},
      ...more,
      task,
      observer: { ...observer, ...more.observer },
    });
    return { ...Object.fromEntries(result), diffs };
  }
  return { run, heard };
}
