import type { Position } from '../source/position.ts';

/** Python's None, bool, int (bigint), float (number) and str. A string is inert: nothing ever evaluates it. */
export type Scalar = null | boolean | bigint | number | string;

/** What templates and tasks work with. A container that a Templar hands out evaluates each member when it is read. */
export type Value = Scalar | Value[] | Dict | PyObject;
export type Dict = Map<Scalar, Value>;

/** What is stored before evaluation: a value that may hold templates, secrets and facts not yet gathered. */
export type Raw = Scalar | Raw[] | RawDict | PyObject | Template | Secret | Deferred;
export type RawDict = Map<Scalar, Raw>;

/** A Python sequence other than a list. It is stored as a list, and methods such as `map` and `slice` give lists. */
export class Sequence extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

export class Tuple extends Sequence {}

export function tuple(items: Iterable<Value>): Tuple {
  return Tuple.from(items) as Tuple;
}

/** Any other Python object that a template can hold: a date, a macro, a namespace, `loop`. */
export abstract class PyObject {
  /** What `type_debug` prints. */
  abstract readonly typeName: string;

  /** Python's `repr`. */
  abstract repr(): string;

  /** Python's `str`. */
  str(): string {
    return this.repr();
  }

  /** The only way in from a template, so no JavaScript property is reachable. */
  attribute(_name: string): Value | undefined {
    return undefined;
  }

  /** Calls it. */
  call?(args: readonly Value[], keywords: Dict): Value;

  /** Negative, zero or positive; nothing if the two cannot be compared. It also decides `==`. */
  compare?(other: Value): number | undefined;

  /** `this OP other`, or `other OP this` when reflected; nothing if that is not defined. */
  operate?(operator: Operator, other: Value, reflected: boolean): Value | undefined;

  /** Without it the object is true. */
  truthy?(): boolean;

  /** What iterating over it gives. */
  items?(): readonly Value[];

  /** Python's `format(this, spec)`, for a spec that is not empty. */
  format?(spec: string): string;
}

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

/** A name or member that does not exist. It may be passed on and chained; using it is an error. */
export class Undefined extends PyObject {
  /** The message that using it gives, such as `'port' is undefined`. */
  readonly reason: string;
  private readonly position: Position | undefined;
  /** The variable's name, if a variable is what was missing. */
  readonly name: string | undefined;
  readonly typeName: string = 'UndefinedMarker';

  constructor(reason: string, position?: Position, name?: string) {
    super();
    this.reason = reason;
    this.position = position;
    this.name = name;
  }

  get at(): Position | undefined {
    return this.position;
  }

  /** What to do about it. */
  hint(): string | undefined {
    return undefined;
  }

  repr(): string {
    return 'Undefined';
  }
}

class Omit extends PyObject {
  readonly typeName: string = '_OmitType';

  repr(): string {
    return '<<Omit>>';
  }
}

/** The `omit` variable: a dict entry or list item that ends as this is dropped. */
export const OMIT: PyObject = new Omit();

/** A value that exists but was not sent to this host. Reading it fails, even through `default` and `is defined`. */
export class Withheld extends PyObject {
  readonly reason: string;
  readonly hint: string | undefined;
  /** The peer that has not reported yet, if that is why. The run then waits, and has not failed. */
  readonly waitingFor: string | undefined;
  readonly typeName: string = 'Withheld';

  constructor(reason: string, hint?: string, waitingFor?: string) {
    super();
    this.reason = reason;
    this.hint = hint;
    this.waitingFor = waitingFor;
  }

  repr(): string {
    return 'Withheld';
  }
}

/** Jinja source that the project's author wrote. Only loaders of project files and of the command line make one. */
export class Template {
  readonly source: string;
  /** Where the source's first character is. */
  readonly at: Position | undefined;

  constructor(source: string, at?: Position) {
    this.source = source;
    this.at = at;
  }
}

/** A value from the vault, or computed from one. Whatever reads it becomes secret too. */
export class Secret {
  /** Called at each read, so a missing vault password only fails what needs it. */
  readonly open: () => Raw;

  constructor(open: () => Raw) {
    this.open = open;
  }
}

/** A value that costs something to get, such as a fact. Nothing means that it turned out not to exist. */
export class Deferred {
  readonly get: () => Raw | undefined;
  /** It is known to exist, so listing names need not get it. */
  readonly isCertain: boolean;

  constructor(get: () => Raw | undefined, isCertain: boolean = false) {
    this.get = get;
    this.isCertain = isCertain;
  }
}

export function exists(raw: Raw | undefined): boolean {
  return raw instanceof Deferred ? raw.isCertain || exists(raw.get()) : raw !== undefined;
}

export function isDict(value: Value | undefined): value is Dict;
export function isDict(value: Raw | undefined): value is RawDict;
export function isDict(value: unknown): boolean {
  return value instanceof Map;
}

export function isScalar(value: Raw | undefined): value is Scalar {
  return value === null || (typeof value !== 'object' && value !== undefined);
}

/** Trusts the author's text: a Template if it holds Jinja, else the text itself. */
export function authored(text: string, at?: Position): Template | string {
  return /\{[{%#]|^#jinja2:/.test(text) ? new Template(text, at) : text;
}

/** The author's text, whether or not it holds Jinja. */
export function sourceOf(raw: Raw | undefined): string | undefined {
  if (raw instanceof Template) return raw.source;
  return typeof raw === 'string' ? raw : undefined;
}
