import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { actionPluginPaths, needsAnsible } from '#shared/playbook/own-modules.ts';
import { withoutLegacy } from '#shared/text/short-name.ts';
import type { Invocation } from '../module/invocation.ts';
import { resolveModule } from '../modules/catalogue.ts';

/** How a module takes its arguments. All but `python` run by themselves. */
export type Protocol = 'binary' | 'json-file' | 'json-inline' | 'key-values' | 'python';

interface ForeignModule {
  /** Its file in the project. Without one, only the host's own Ansible can tell whether there is such a module. */
  readonly file?: string;
  readonly protocol: Protocol;
}

export const INLINE_MARK = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';

/** Documentation, editors' leftovers, and modules for Windows. */
const NOT_MODULES = /(\.(md|rst|txt|ya?ml|pyc|pyo|swp|bak|rpm|ps1)|~)$/;

function protocolOf(file: string): Protocol {
  const content = readFileSync(file);
  if (content.subarray(0, 1024).includes(0)) return 'binary';
  const text = content.toString();
  if (needsAnsible(text)) return 'python';
  if (text.includes(INLINE_MARK)) return 'json-inline';
  return text.includes('WANT_JSON') ? 'json-file' : 'key-values';
}

function fileIn(folder: string, name: string): string | undefined {
  if (!existsSync(folder)) return undefined;
  const entries = readdirSync(folder, { withFileTypes: true });
  const own = entries
    .filter((entry) => !entry.isDirectory() && parse(entry.name).name === name && !NOT_MODULES.test(entry.name))
    .map((entry) => join(folder, entry.name))
    .sort();
  // Ansible looks in the subfolders of configured paths only, so a stray file there must not hide a native module.
  if (resolveModule(name)) return own[0];
  const below = entries.filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'));
  return own[0] ?? below.map((entry) => fileIn(join(folder, entry.name), name)).find(Boolean);
}

/**
 * Finds a module that is not native. A name in a collection always counts as one, and with `python_modules` so does
 * any name, since the host's own Ansible may have it. Gives nothing for a name that no module can answer to.
 */
export function locateForeign(written: string, where: Invocation['foreign']): ForeignModule | undefined {
  const parts = withoutLegacy(written).split('.');
  if (parts.length === 2 || !parts.every((part) => /^[\w-]+$/.test(part))) return undefined;
  const name = parts.pop() ?? '';
  const [namespace, collection = '', ...below] = parts;
  const foldersOf = (kind: string, own: readonly string[] = []): readonly string[] =>
    namespace === undefined
      ? own
      : (where?.collections ?? []).map((root) => join(root, namespace, collection, 'plugins', kind, ...below));
  const plugin = actionPluginPaths(foldersOf('action', where?.actionPlugins), name).find(existsSync);
  if (plugin) return { file: plugin, protocol: 'python' };
  for (const folder of foldersOf('modules', where?.libraries)) {
    const file = fileIn(folder, name);
    if (file) return { file, protocol: protocolOf(file) };
  }
  return namespace !== undefined || where?.python ? { protocol: 'python' } : undefined;
}
