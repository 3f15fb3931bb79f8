import { ParseError, placed } from '../source/error.ts';
import { locate, type Places, type Position } from '../source/position.ts';
import { authored, isScalar, type Raw, type RawDict, type Scalar, type Value } from '../values/value.ts';
import { NO_VAULT, type Vault, VaultValue } from '../vault/vault.ts';
import { parseYaml } from './parse.ts';
import { readBool, readFloat, readInt, readJsonWord, readPlain, readTimestamp } from './scalars.ts';
import type { DictTree, Kind, ListTree, ParseCache, Parsed, ScalarTree, Tree } from './tree.ts';

export interface LoadOptions {
  readonly file: string;
  /** The project's author wrote it, so its Jinja is live. */
  readonly trusted: boolean;
  /** A file that is valid JSON is read by JSON's rules, where `1e2` is a number. `from_yaml` does not do that. */
  readonly neverJson?: boolean;
  readonly vault?: Vault | undefined;
  readonly cache?: ParseCache | undefined;
  /** Told of each key that a dict has twice. The last one wins. */
  readonly onDuplicate?: ((key: string, at: Position) => void) | undefined;
}

const READERS: Readonly<Record<Exclude<Kind, 'vault' | 'text' | 'unsafe'>, (text: string) => Value>> = {
  plain: readPlain,
  json: readJsonWord,
  int: readInt,
  float: readFloat,
  bool: readBool,
  null: () => null,
  timestamp: readTimestamp,
  binary: (text) => Buffer.from(text, 'base64').toString(),
};

function positionIn({ file }: LoadOptions, tree: Tree | [number, number]): Position {
  return { file, line: tree[0], column: tree[1] };
}

function scalar(tree: ScalarTree, options: LoadOptions): Raw {
  const kind = tree[2] === 'json' && options.neverJson ? 'plain' : tree[2];
  if (kind === 'text' || kind === 'unsafe') return tree[3];
  if (kind === 'vault') return new VaultValue(tree[3], options.vault ?? NO_VAULT, positionIn(options, tree));
  try {
    return READERS[kind](tree[3]);
  } catch (error) {
    throw placed(error, positionIn(options, tree));
  }
}

function keyOf(written: ScalarTree, options: LoadOptions): Scalar {
  const read = scalar(written, options);
  return isScalar(read) ? read : written[3];
}

/** Few places are ever asked for, so a container's are worked out at the first question. */
class TreePlaces implements Places {
  private readonly tree: ListTree | DictTree;
  private readonly options: LoadOptions;
  private places: Map<unknown, Position> | undefined;

  constructor(tree: ListTree | DictTree, options: LoadOptions) {
    this.tree = tree;
    this.options = options;
  }

  get(key: unknown): Position | undefined {
    const { tree, options } = this;
    this.places ??= new Map<unknown, Position>(
      tree[2] === 'list'
        ? tree[3].map((item, index) => [index, positionIn(options, item)])
        : tree[3].map(([written]) => [
            keyOf(written, options),
            { file: options.file, line: written[0], column: written[1], length: written[3].length || 1 },
          ]),
    );
    return this.places.get(key);
  }
}

function list(tree: ListTree, options: LoadOptions): Raw[] {
  const items = tree[3].map((item) => build(item, options));
  locate(items, positionIn(options, tree), new TreePlaces(tree, options));
  return items;
}

function dict(tree: DictTree, options: LoadOptions): Raw {
  const entries: RawDict = new Map();
  for (const entry of tree[3]) {
    const key = keyOf(entry[0], options);
    const value = entry[1];
    // These are how `ansible-inventory` writes `!vault` and `!unsafe` in JSON.
    if (key === '__ansible_vault' && value[2] === 'text')
      return scalar([value[0], value[1], 'vault', value[3]], options);
    if (key === '__ansible_unsafe' && value[2] === 'text') return value[3];
    entries.set(key, build(value, options));
  }
  locate(entries, positionIn(options, tree), new TreePlaces(tree, options));
  return entries;
}

function build(tree: Tree, options: LoadOptions): Raw {
  if (tree[2] === 'dict') return dict(tree, options);
  if (tree[2] === 'list') return list(tree, options);
  const value = scalar(tree, options);
  const live = options.trusted && typeof value === 'string' && tree[2] !== 'unsafe';
  return live ? authored(value, positionIn(options, tree[4] ?? tree)) : value;
}

function load({ tree, duplicates }: Parsed, options: LoadOptions): Raw {
  for (const key of duplicates) options.onDuplicate?.(key[3], positionIn(options, key));
  return build(tree, options);
}

/** A YAML or JSON document as Ansible reads it, with the position of each key and item recorded. */
export function loadYaml(text: string, options: LoadOptions): Raw {
  function parse(): Parsed {
    const [first, second] = parseYaml(text, options.file);
    if (!second) return first as Parsed;
    const hint = "Remove the '---' or '...' before this.";
    throw new ParseError('a second YAML document starts here', { at: positionIn(options, second.tree), hint });
  }
  return load(options.cache ? options.cache.through(text, parse) : parse(), options);
}

/** Every document of a stream. */
export function loadYamlStream(text: string, options: LoadOptions): Raw[] {
  return parseYaml(text, options.file).map((parsed) => load(parsed, options));
}
