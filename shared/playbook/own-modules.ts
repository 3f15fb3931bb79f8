import { join } from 'node:path';
import type { Config } from '../config/config.ts';

/** Where a project's own modules, and what they need, are sought. */
export interface ModuleFolders {
  readonly libraries: readonly string[];
  /** What Python modules may import. */
  readonly moduleUtils: readonly string[];
  readonly actionPlugins: readonly string[];
}

/** `owners` are the folders of a playbook and of roles. What is given need not exist. */
export function moduleFolders(owners: readonly string[], config: Config): ModuleFolders {
  const own = (name: string): string[] => owners.map((folder) => join(folder, name));
  return {
    libraries: [...own('library'), ...config.list('DEFAULT_MODULE_PATH')],
    moduleUtils: [...own('module_utils'), ...config.list('DEFAULT_MODULE_UTILS_PATH')],
    actionPlugins: [...own('action_plugins'), ...config.list('DEFAULT_ACTION_PLUGIN_PATH')],
  };
}

/** Where a module's action plugin would be. That runs in place of the module, whose file may hold only documentation. */
export function actionPluginPaths(folders: readonly string[], name: string): string[] {
  return folders.map((folder) => join(folder, `${name}.py`));
}

const PYTHON_MODULE =
  /^\s*(from|import) +(ansible\.module_utils|ansible_collections\.)|^\s*from +\.{2,}\w*module_utils|<<INCLUDE_ANSIBLE_MODULE_COMMON>>/m;

/** Whether a module's source cannot run without ansible-core. */
export function needsAnsible(source: string): boolean {
  return PYTHON_MODULE.test(source);
}
