import { readable } from './absence.ts';
import type { Raw, Scalar, Value } from './value.ts';

/**
 * A dict that costs nothing to make, and gets each member when it is first read. A Templar passes it through untouched.
 * `read` may be asked for a key that `list` does not name; a Withheld that it gives is thrown as a WithheldError.
 */
export class LazyDict extends Map<Scalar, Value> {
  private readonly list: () => Iterable<Scalar>;
  private readonly read: (key: Scalar) => Value | undefined;
  /** Answers `in` without reading the member. */
  private readonly holds: ((key: Scalar) => boolean) | undefined;
  private order: Set<Scalar> | undefined;
  private edited = false;

  constructor(
    list: () => Iterable<Scalar>,
    read: (key: Scalar) => Value | undefined,
    holds?: (key: Scalar) => boolean,
  ) {
    super();
    this.list = list;
    this.read = read;
    this.holds = holds;
  }

  private names(): Set<Scalar> {
    this.order ??= new Set(this.list());
    return this.order;
  }

  override get(key: Scalar): Value | undefined {
    const known = super.get(key);
    if (known !== undefined || (this.edited && !this.has(key))) return known;
    const value = readable(this.read(key));
    if (value !== undefined) super.set(key, value);
    return value;
  }

  override has(key: Scalar): boolean {
    if (this.edited) return this.names().has(key);
    return this.holds ? this.holds(key) : this.get(key) !== undefined;
  }

  override get size(): number {
    return this.names().size;
  }

  override set(key: Scalar, value: Value): this {
    this.names().add(key);
    this.edited = true;
    return super.set(key, value);
  }

  override delete(key: Scalar): boolean {
    const held = this.names().delete(key);
    this.edited = true;
    super.delete(key);
    return held;
  }

  override clear(): void {
    this.order = new Set();
    this.edited = true;
    super.clear();
  }

  override keys(): MapIterator<Scalar> {
    return this.names().values();
  }

  override *values(): MapIterator<Value> {
    for (const [, value] of this.entries()) yield value;
  }

  override *entries(): MapIterator<[Scalar, Value]> {
    for (const key of this.names()) {
      const value = this.get(key);
      if (value !== undefined) yield [key, value];
    }
  }

  override [Symbol.iterator](): MapIterator<[Scalar, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Scalar, dict: Map<Scalar, Value>) => void): void {
    for (const [key, value] of this.entries()) visit(value, key, this);
  }
}

const partial = new WeakSet<object>();

/** Marks a dict of which some members may not be read, as a host's variables are on an agent. */
export function markPartial(value: Value): Value {
  if (value instanceof Map) partial.add(value);
  return value;
}

export function isPartial(container: object): boolean {
  return partial.has(container);
}

const lazyLists = new WeakSet<object>();

/** Whether reading its members may evaluate something. */
export function isLazy(container: object): boolean {
  return container instanceof LazyDict || lazyLists.has(container);
}

/** A list that reads each item when it is first asked for. A proxy, so that a long one costs only a copy of its pointers. */
export function lazyList(items: readonly Raw[], read: (item: Raw) => Value): Value[] {
  const done = new Set<string>();
  const list = new Proxy(items.slice(), {
    get(target, key) {
      const item = Reflect.get(target, key);
      if (typeof item !== 'object' || typeof key !== 'string' || done.has(key)) return item;
      const value = read(item);
      target[Number(key)] = value;
      done.add(key);
      return value;
    },
  });
  lazyLists.add(list);
  return list as Value[];
}
