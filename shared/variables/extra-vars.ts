import { parseKeyValues } from '../playbook/key-values.ts';
import type { Project } from '../project/project.ts';
import { TowlineError } from '../source/error.ts';
import { isDict } from '../values/value.ts';
import type { Vault } from '../vault/vault.ts';
import { loadYaml } from '../yaml/load.ts';
import type { Layer } from './layer.ts';

const FILE = '--extra-vars';

/** The argument of one `-e`: `key=value` pairs, a JSON or YAML dict, or `@file`. */
export function readExtraVars(text: string, project: Project, vault: Vault, absolute: (path: string) => string): Layer {
  const name = 'extra vars';
  if (text.startsWith('@')) return { name, values: project.readVariables(absolute(text.slice(1))) };
  if (/^[/.]/.test(text)) throw new TowlineError(`to read variables from a file, write -e @${text}`);
  const values = /^[[{]/.test(text)
    ? loadYaml(text, { file: FILE, trusted: true, vault })
    : parseKeyValues(text, { file: FILE, line: 1, column: 1 });
  if (!isDict(values)) throw new TowlineError('-e needs a dict of variables, not a list');
  return { name, values };
}
