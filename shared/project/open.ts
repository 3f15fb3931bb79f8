import type { Config } from '../config/config.ts';
import { ParseError, placed, TowlineError } from '../source/error.ts';
import { locate, type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict, Secret } from '../values/value.ts';
import { isVault } from '../vault/format.ts';
import type { Vault } from '../vault/vault.ts';
import { loadYaml } from '../yaml/load.ts';
import type { ParseCache } from '../yaml/tree.ts';
import type { ProjectFiles } from './files.ts';
import type { Project } from './project.ts';
import { decodeSource } from './text.ts';

interface ProjectOptions {
  readonly cache?: ParseCache | undefined;
  readonly onDuplicate?: ((key: string, at: Position) => void) | undefined;
}

/** What ansible.cfg's `duplicate_dict_key` asks for. */
export function onDuplicateKey(
  config: Config,
  warn: (message: string, at: Position) => void,
): ProjectOptions['onDuplicate'] {
  const rule = config.text('DUPLICATE_YAML_DICT_KEY');
  return (key, at) => {
    if (rule === 'error') throw new ParseError(`the key '${key}' is here twice`, { at });
    if (rule === 'warn') warn(`the key '${key}' is here twice, and the last one wins`, at);
  };
}

function top(file: string): Position {
  return { file, line: 1, column: 1 };
}

/** A copy of a dict of variables, with its positions, in which each is a Secret. */
export function asSecrets(variables: RawDict, file: string): RawDict {
  const secrets: RawDict = new Map([...variables].map(([name, value]) => [name, new Secret(() => value)]));
  const places = new Map([...variables.keys()].map((name) => [name, positionOf(variables, name) ?? top(file)]));
  locate(secrets, top(file), places);
  return secrets;
}

export function openProject(files: ProjectFiles, vault: Vault, { cache, onDuplicate }: ProjectOptions = {}): Project {
  /** By path and content, because a task may write a file that a later one loads again. */
  const loaded = new Map<string, { stored: Buffer; value: Raw; variables?: RawDict }>();

  function stored(path: string): Buffer {
    const kind = files.kind(path);
    if (kind !== 'file') throw new TowlineError(kind ? `${path} is a folder, not a file` : `${path} does not exist`);
    return files.read(path);
  }

  function opened(content: Buffer, path: string): Buffer {
    try {
      return isVault(content) ? vault.open(content.toString()) : content;
    } catch (error) {
      throw placed(error, top(path));
    }
  }

  function load(file: string): { stored: Buffer; value: Raw; variables?: RawDict } {
    const content = stored(file);
    const known = loaded.get(file);
    if (known?.stored.equals(content)) return known;
    const text = decodeSource(opened(content, file), file);
    const value = loadYaml(text, {
      file,
      trusted: true,
      vault,
      onDuplicate,
      cache: isVault(content) ? undefined : cache,
    });
    const entry = { stored: content, value };
    loaded.set(file, entry);
    return entry;
  }

  return {
    files,
    isEncrypted: (path) => files.kind(path) === 'file' && isVault(files.read(path, 32)),
    readFile(path) {
      const bytes = stored(path);
      const content = opened(bytes, path);
      return { content, encrypted: content !== bytes };
    },
    readText: (path) => opened(stored(path), path).toString(),
    readYaml: (path) => load(path).value,
    readVariables(path) {
      const entry = load(path);
      const variables = entry.value ?? new Map();
      if (!isDict(variables)) {
        throw new ParseError('a file of variables must be a dict', {
          at: top(path),
          hint: "Write each as 'name: value'.",
        });
      }
      entry.variables ??= isVault(entry.stored) ? asSecrets(variables, path) : variables;
      return entry.variables;
    },
  };
}
