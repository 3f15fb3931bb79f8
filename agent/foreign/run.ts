import { accessSync, constants } from 'node:fs';
import { Unsupported } from '#shared/source/error.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { Completion, Invocation } from '../module/invocation.ts';
import { completionOf } from './answer.ts';
import { runBridged } from './bridge.ts';
import { locateForeign, type Places, surveyPlaces } from './locate.ts';
import { runStandalone } from './standalone.ts';

function isBarred(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES';
  }
}

/** A `become_user` who may not read the project is handed copies of its folders. */
async function withinReach({ foreign: given, task }: Invocation): Promise<Places | undefined> {
  const foreign = surveyPlaces(given);
  if (!foreign) return foreign;
  const reach = (folders: readonly string[]): Promise<string[]> =>
    Promise.all(folders.map((folder) => (isBarred(folder) ? task.find('files', folder) : folder)));
  const { libraries, collections, plugins = [] } = foreign;
  return {
    ...foreign,
    libraries: await reach(libraries),
    collections: await reach(collections),
    plugins: await reach(plugins),
  };
}

export async function runForeign(given: Invocation, host: LocalHost): Promise<Completion> {
  const invocation = { ...given, foreign: await withinReach(given) };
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
  const result = await (bridged ? runBridged(invocation, host) : runStandalone(file, protocol, invocation, host));
  if (!check) await observer.after({ kind: 'run' });
  return { ...completionOf(result, invocation), bridged };
}
