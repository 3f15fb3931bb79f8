/** A place in a user's file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** How many characters an excerpt underlines. */
  readonly length?: number;
}

const containers = new WeakMap<object, Position>();
const members = new WeakMap<object, ReadonlyMap<unknown, Position>>();

/** Records where a loaded dict or list starts, and where each key or item does. */
export function locate(container: object, at: Position, parts?: ReadonlyMap<unknown, Position>): void {
  containers.set(container, at);
  if (parts) members.set(container, parts);
}

/** Where a dict's key or a list's index was written; failing that, where the container starts. */
export function positionOf(container: object, key?: unknown): Position | undefined {
  return members.get(container)?.get(key) ?? containers.get(container);
}
