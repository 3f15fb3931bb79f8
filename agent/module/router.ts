import type { Dict } from '#shared/values/value.ts';
import type { Host } from '../host/host.ts';
import { resolveModule } from '../modules/catalogue.ts';
import type { Module, TaskContext } from './module.ts';
import type { Spec } from './params.ts';

interface Router extends Spec {
  /** The module is named as a task would name it. */
  route(args: Dict, host: Host, task: TaskContext): Promise<{ readonly module: string; readonly args: Dict }>;
}

/** A module that only chooses which other module does its work. */
export function defineRouter(router: Router): Module & Router {
  return {
    ...router,
    async route(given, host, task) {
      const { module, args } = await router.route(given, host, task);
      return { module: resolveModule(module) ?? module, args };
    },
    async *converge() {
      throw new Error(`${router.name} was not routed`);
    },
  };
}
