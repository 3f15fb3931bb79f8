/** What a node is. `Plain` text has its type worked out from its spelling; `Text` is a string whatever it spells. */
export type Kind =
  'plain' | 'text' | 'unsafe' | 'vault' | 'json' | 'int' | 'float' | 'bool' | 'null' | 'timestamp' | 'binary';

/**
 * A parsed document as data that JSON can hold, so that it can be cached: aliases and merge keys are worked out, and
 * nothing is decrypted. A scalar's `inset` is where its first character is, when that differs from where the node starts.
 */
export type Tree = ScalarTree | ListTree | DictTree;
export type ScalarTree = [
  line: number,
  column: number,
  kind: Kind,
  text: string,
  inset?: [line: number, column: number],
];
export type ListTree = [line: number, column: number, kind: 'list', items: Tree[]];
export type DictTree = [line: number, column: number, kind: 'dict', entries: [key: ScalarTree, value: Tree][]];

export interface Parsed {
  readonly tree: Tree;
  /** Keys that a dict had twice. */
  readonly duplicates: ScalarTree[];
}

/** Keeps what texts parsed to, between runs. */
export interface ParseCache {
  through(text: string, parse: () => Parsed): Parsed;
}

/** Raise it when the same text would give another tree, so that caches let go of the old one. */
export const TREE_FORMAT = 3;
