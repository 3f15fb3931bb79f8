import { isAbsolute, resolve } from 'node:path';
import { dict } from '#shared/values/plain.ts';
import type { Dict } from '#shared/values/value.ts';
import { LocalHost } from '../host/local-host.ts';
import type { Readings } from '../host/readings.ts';
import { readArguments } from '../module/arguments.ts';
import type { Applied, Changes } from '../module/change.ts';
import type { Completion, Invocation } from '../module/invocation.ts';
import type { Module, Result } from '../module/module.ts';
import { pathInfo } from '../module/path-info.ts';
import { loadModule, MODULE_NAMES } from '../modules/catalogue.ts';
import { Driver } from './driver.ts';
import { addLines, failureResult, mask, secretsIn, toDict } from './result.ts';

/** The process that modules run in: its user's environment, and what it has read so far. */
export interface Site {
  readonly environment: Readonly<Record<string, string>>;
  readonly readings: Readings;
}

const loaded = new Map<string, Module>();

async function load(name: string): Promise<Module> {
  const module = await loadModule(name);
  loaded.set(name, module);
  return module;
}

/** Feeds a module the driver's answers. A change that fails is thrown into the module, so its `finally` blocks run. */
async function drive(
  module: Module,
  args: Dict,
  host: LocalHost,
  driver: Driver,
  invocation: Invocation,
): Promise<Dict> {
  const read = readArguments(module, args, host.env);
  if (invocation.check && module.unpredictable) {
    return dict({ skipped: true, msg: `${module.name} does not support check mode` });
  }
  const changes = module.converge(read, host, invocation.task, invocation) as Changes<Result | undefined>;
  let step = await changes.next();
  while (!step.done) {
    step = await driver.apply(step.value).then(
      (applied: Applied) => changes.next(applied),
      (error: unknown) => changes.throw(error),
    );
  }
  return toDict(step.value ?? {});
}

async function convergeNative(invocation: Invocation, host: LocalHost): Promise<Completion> {
  const driver = new Driver(host, invocation);
  let { args } = invocation;
  let module = loaded.get(invocation.module) ?? (await load(invocation.module));
  let result: Dict;
  try {
    if (module.route) {
      const route = await module.route(args, host, invocation.task);
      if (!MODULE_NAMES.includes(route.module)) return await convergeForeign({ ...invocation, ...route }, host);
      [module, args] = [await load(route.module), route.args];
    }
    result = await drive(module, args, host, driver, invocation);
  } catch (error) {
    result = failureResult(error);
  }
  driver.syncFolders();
  if (!result.has('changed')) result.set('changed', driver.changed && !result.has('failed'));
  const path = result.get('path') ?? result.get('dest');
  const read = !invocation.task.resultUnread || result.has('failed');
  if (read && typeof path === 'string' && !path.includes('\0')) {
    for (const [key, value] of dict(await pathInfo(host, path))) result.set(key, value);
  }
  return mask({ result, diffs: driver.diffs }, secretsIn(module.params, args));
}

async function convergeForeign(invocation: Invocation, host: LocalHost): Promise<Completion> {
  try {
    return await (await import('../foreign/run.ts')).runForeign(invocation, host);
  } finally {
    host.readings.outdate();
  }
}

/** Runs one module in this process, as this process's user. Only `Unsupported` is thrown. */
export async function converge(invocation: Invocation, { environment, readings }: Site): Promise<Completion> {
  const env =
    Object.keys(invocation.environment).length > 0 ? { ...environment, ...invocation.environment } : environment;
  const manages = (path: string): void => invocation.observer.manages(isAbsolute(path) ? path : resolve(path));
  const host = new LocalHost(env, readings, manages, invocation.signal);
  let completion: Completion;
  try {
    const native = loaded.has(invocation.module) || MODULE_NAMES.includes(invocation.module);
    completion = await (native ? convergeNative : convergeForeign)(invocation, host);
  } catch (error) {
    completion = { result: failureResult(error).set('changed', false), diffs: [] };
  } finally {
    host.close();
  }
  addLines(completion.result);
  return completion;
}
