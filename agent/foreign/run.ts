import { Unsupported } from '#shared/source/error.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { Completion, Invocation } from '../module/invocation.ts';
import { completionOf } from './answer.ts';
import { runBridged } from './bridge.ts';
import { runDirectly } from './direct.ts';
import { locateForeign } from './locate.ts';
import { runStandalone } from './standalone.ts';

/** A `become_user` who may not read the project is handed copies of its folders. */
async function withinReach({ module, foreign, task }: Invocation, host: LocalHost): Promise<Invocation['foreign']> {
  if (!foreign || host.uid === 0) return foreign;
  const reach = (folders: readonly string[]): Promise<string[]> =>
    Promise.all(
      folders.map((folder) => (host.can(folder, 5) ? folder : task.find('files', folder).catch(() => folder))),
    );
  return {
    python: foreign.python,
    libraries: await reach(foreign.libraries),
    collections: module.includes('.') ? await reach(foreign.collections) : foreign.collections,
    moduleUtils: await reach(foreign.moduleUtils),
    actionPlugins: await reach(foreign.actionPlugins),
  };
}

export async function runForeign(given: Invocation, host: LocalHost): Promise<Completion> {
  const invocation = { ...given, foreign: await withinReach(given, host) };
  const { module, foreign, observer, check } = invocation;
  const { file, protocol = 'python' } = locateForeign(module, foreign) ?? {};
  if (protocol === 'python' && !foreign?.python) {
    const what = file ? `${module} is a Python module (${file})` : `Towline has no module ${module}`;
    const hint = "To run it through the host's own ansible-core, set 'python_modules: true' in towline.yml.";
    throw new Unsupported(what, { hint });
  }
  // Whether it changes anything is only known afterwards, and by then a handler must not be lost.
  if (!check) await observer.before({ kind: 'run' });
  const bridged = !file || protocol === 'python';
  const result = bridged
    ? ((file ? await runDirectly(file, invocation, host) : undefined) ?? (await runBridged(invocation, host)))
    : await runStandalone(file, protocol, invocation, host);
  if (!check) await observer.after({ kind: 'run' });
  return { ...completionOf(result, invocation), bridged };
}
