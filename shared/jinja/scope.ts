import { typeName } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Templar } from '../templating/templar.ts';
import { isLazy, LazyDict } from '../values/lazy.ts';
import type { Scalar, Value } from '../values/value.ts';
import type { Placeholder } from './finalize.ts';
import { type ParsedTemplate, userError } from './parse.ts';
import { exactPosition } from './source.ts';
import type { NodeOf, Span } from './tree.ts';

/** One evaluation of a template, with all that it includes. */
export class Rendering {
  readonly templar: Templar;
  /** Whether the template may change a list or dict. Only then does it need copies of its variables. */
  readonly mutates: boolean;
  readonly placeholder: Placeholder | undefined;
  /** The file that an `include`, `import` or `extends` names, if there is one. */
  readonly load: (name: string) => Loaded | undefined;
  private copies: Map<string, Value> | undefined;
  private owned: WeakSet<object> | undefined;

  constructor(
    templar: Templar,
    mutates: boolean,
    placeholder: Placeholder | undefined,
    load: (name: string) => Loaded | undefined,
  ) {
    this.templar = templar;
    this.mutates = mutates;
    this.placeholder = placeholder;
    this.load = load;
  }

  variable(name: string): Value | undefined {
    if (!this.mutates) return this.templar.find(name);
    this.copies ??= new Map();
    let value = this.copies.get(name);
    if (value === undefined) {
      value = this.templar.find(name);
      if (value !== undefined) this.copies.set(name, this.own(value));
    }
    return this.copies.get(name);
  }

  /** A value that this template may change without reaching what is stored. */
  own(value: Value): Value {
    if (!this.mutates) return value;
    if (!(value instanceof Map)) return this.copy(value, (item) => this.own(item));
    const read = (key: Scalar): Value | undefined => {
      const member = value.get(key);
      return member === undefined ? undefined : this.own(member);
    };
    return this.mark(
      new LazyDict(
        () => value.keys(),
        read,
        (key) => value.has(key),
      ),
    );
  }

  /**
   * Ansible copies a list or dict that the template built when it first goes into or out of a call, a filter or the
   * output. So after `outer.append(inner)`, a change to `inner` does not show in `outer`.
   */
  passed(value: Value): Value {
    if (!this.mutates || typeof value !== 'object' || value === null || this.owned?.has(value)) return value;
    return isLazy(value) ? this.own(value) : this.copy(value, (item) => this.passed(item));
  }

  private copy(value: Value, member: (value: Value) => Value): Value {
    if (value instanceof Map) return this.mark(new Map(Array.from(value, ([key, item]) => [key, member(item)])));
    if (!Array.isArray(value)) return value;
    if (typeName(value) === 'range') return value;
    return this.mark((value.constructor as typeof Array).from(value, member));
  }

  private mark<T extends object>(container: T): T {
    this.owned ??= new WeakSet();
    this.owned.add(container);
    return container;
  }
}

export interface Loaded {
  readonly template: ParsedTemplate;
  readonly at: Position | undefined;
}

/** What a template shares with those that it extends. */
export interface Lineage {
  /** Each block's definitions, the last child's first. */
  readonly blocks: Map<string, { readonly block: NodeOf<'block'>; readonly unit: Unit }[]>;
  /** The top-level names, which are all that a block sees. */
  readonly top: Scope;
  parent: Loaded | undefined;
}

/** One source text within a rendering. */
export interface Unit {
  readonly rendering: Rendering;
  readonly text: string;
  readonly at: Position | undefined;
  /** False in a file that is imported without context. */
  readonly seesVariables: boolean;
  lineage?: Lineage;
}

/** The names that a template, a loop's turn or a macro's call has set. */
export class Scope {
  readonly unit: Unit;
  private readonly parent: Scope | undefined;
  readonly names: Map<string, Value>;

  constructor(unit: Unit, parent?: Scope, names: Map<string, Value> = new Map()) {
    this.unit = unit;
    this.parent = parent;
    this.names = names;
  }

  inner(): Scope {
    return new Scope(this.unit, this);
  }

  local(name: string): Value | undefined {
    const value = this.names.get(name);
    return value === undefined ? this.parent?.local(name) : value;
  }

  /** Every local name as it is now, the innermost last. */
  entries(): [string, Value][] {
    return [...(this.parent?.entries() ?? []), ...this.names];
  }

  position(span: Span): Position | undefined {
    const { rendering, text, at } = this.unit;
    return exactPosition(rendering.templar.setting.project.files, text, span, at);
  }

  /** The error, placed here unless it knows better. */
  blame(thrown: unknown, span: Span): unknown {
    const error = userError(thrown);
    if (error instanceof TowlineError) error.at ??= this.position(span);
    return error;
  }
}

const MAX_DEPTH = 200;
let depth = 0;

/** Counts templates, macros and includes inside one another, across Templars, so endless recursion ends cleanly. */
export function deeper<T>(run: () => T): T {
  if (depth >= MAX_DEPTH) {
    throw new TowlineError(`variables, macros and includes are nested over the limit of ${MAX_DEPTH} levels`, {
      hint: 'Does one of them use itself without end?',
    });
  }
  depth++;
  try {
    return run();
  } finally {
    depth--;
  }
}
