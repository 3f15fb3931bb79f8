import { basename, dirname, join } from 'node:path';
import { toJson } from '#shared/python/json.ts';
import { dict } from '#shared/values/plain.ts';
import type { Dict } from '#shared/values/value.ts';
import type { LocalHost } from '../host/local-host.ts';
import { glob } from '../module/glob.ts';
import type { Invocation } from '../module/invocation.ts';
import { argumentsOf, chosenInterpreter, resultIn } from './standalone.ts';

/*
 * Nine tenths of a bridged task is the start of Ansible's controller. A module that needs nothing of the controller is
 * run as Ansible's developer guide runs one by hand: by Python, with a file of arguments.
 */

/** Ansible finds these for a module, or starts it in a way that they rely on. */
const NEEDS_CONTROLLER = /ansible_collections|respawn|<<INCLUDE_|^\s*from +(\.|ansible\.module_utils +import)/m;
/** Of the folder that its first argument names only `ansible` may be imported, and nothing of the current folder. */
const STARTER = `import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.machinery as m, importlib.util as u, runpy
spec = m.PathFinder.find_spec('ansible', [sys.argv[1]])
sys.modules['ansible'] = u.module_from_spec(spec)
sys.argv = sys.argv[2:]
runpy.run_path(sys.argv[0], run_name='__main__')`;

interface Core {
  readonly packages: string;
  readonly version: string;
}

/** The ansible-core that is installed under the same prefix as the `ansible` program. */
function findCore(host: LocalHost): Core | undefined {
  const program = host.which('ansible');
  const prefix = program && dirname(dirname(host.realPath(program, { anyLink: true })));
  const [record, another] = prefix ? glob(host, `${prefix}/lib/python3*/*-packages/ansible_core-*-info`) : [];
  const version = record && /^ansible_core-([^-]+?)(-.*)?\.\w+-info$/.exec(basename(record))?.[1];
  return record && version && !another ? { packages: dirname(record), version } : undefined;
}

function needsOnlyCore(source: string, { packages }: Core, { module, foreign }: Invocation, host: LocalHost): boolean {
  const holds = (folders: readonly string[] | undefined, name: string): boolean =>
    (folders ?? []).some((folder) => host.exists(join(folder, name)) || host.exists(join(folder, `${name}.py`)));
  const imported = Array.from(source.matchAll(/\bansible\.module_utils\.(\w+)/g), ([, name = '']) => name);
  return (
    !NEEDS_CONTROLLER.test(source) &&
    !holds(foreign?.actionPlugins, module) &&
    imported.every((name) => holds([`${packages}/ansible/module_utils`], name) && !holds(foreign?.moduleUtils, name))
  );
}

/** Runs a Python module of a `library` folder. Gives nothing if it has to go through the bridge. */
export async function runDirectly(file: string, invocation: Invocation, host: LocalHost): Promise<Dict | undefined> {
  const core = invocation.module.includes('.') ? undefined : findCore(host);
  const source = host.read(file);
  if (!core || !source || !needsOnlyCore(source.toString(), core, invocation, host)) return undefined;
  const python = (await chosenInterpreter('python', invocation)) ?? ['/usr/bin/python3'];
  if (!host.which(python[0] ?? '')) return undefined;
  const args = dict({ ANSIBLE_MODULE_ARGS: argumentsOf(invocation, host).set('_ansible_version', core.version) });
  const argv = [...python, '-Bc', STARTER, core.packages, file, host.stage(toJson(args), 'args')];
  return resultIn(await host.query({ argv }, { opaque: true }));
}
