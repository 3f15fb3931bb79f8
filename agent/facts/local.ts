import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { interpolate, parseIni, sectionValues } from '#shared/python/configparser.ts';
import { parseJson } from '#shared/python/json.ts';
import { messageOf } from '#shared/source/error.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import { type FactGroup, fact, type Machine, orNothing } from './machine.ts';

function readIni(text: string, file: string): Dict {
  const sections = parseIni(text, file);
  const read = (name: string): Dict => {
    const values = sectionValues(sections, name);
    return new Map([...values].map(([key, value]) => [key, interpolate(value ?? '', (other) => values.get(other))]));
  };
  return new Map([...sections.keys()].filter((name) => name !== 'DEFAULT').map((name) => [name, read(name)]));
}

/** As in Ansible, a file that gives no facts has the reason as its value. */
function readFact(machine: Machine, file: string): Value {
  const mode = orNothing(() => statSync(file).mode);
  if (mode === undefined) return `${file} cannot be read`;
  const text = mode & 0o100 ? machine.output(file) : (machine.text(file) ?? '');
  if (text === undefined) return `${file} failed, or ran for more than ${machine.timeoutSeconds} seconds`;
  try {
    const json = orNothing(() => parseJson(text));
    return json === undefined ? readIni(text, file) : json;
  } catch (error) {
    return `error loading facts: ${file} is neither JSON nor INI: ${messageOf(error)}`;
  }
}

export function localGroup(folder = '/etc/ansible/facts.d'): FactGroup {
  const read = (machine: Machine): Dict => {
    const files = machine.list(folder).filter((name) => /^[^.].*\.fact$/.test(name));
    return new Map(files.map((name) => [basename(name, '.fact'), readFact(machine, resolve(folder, name))]));
  };
  return fact('ansible_local', read, 'local');
}
