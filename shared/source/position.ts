/** A place in a user's file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** How many characters an excerpt underlines. */
  readonly length?: number;
}

/** Where each key or item of a container is. */
export type Places = Pick<ReadonlyMap<unknown, Position>, 'get'>;

const located = new WeakMap<object, { readonly at: Position; readonly parts: Places | undefined }>();

/** Records where a loaded dict or list starts, and where each key or item does. */
export function locate(container: object, at: Position, parts?: Places): void {
  located.set(container, { at, parts });
}

/** Where a dict's key or a list's index was written; failing that, where the container starts. */
export function positionOf(container: object, key?: unknown): Position | undefined {
  const known = located.get(container);
  return (key === undefined ? undefined : known?.parts?.get(key)) ?? known?.at;
}
