import { isAbsolute, join, relative } from 'node:path';
import { fromIsoFormat, PyDate } from '../python/datetime.ts';
import { TowlineError } from '../source/error.ts';
import { locate, type Position, positionOf } from '../source/position.ts';
import {
  Deferred,
  isScalar,
  OMIT,
  PyObject,
  type Raw,
  type RawDict,
  type Scalar,
  Secret,
  Template,
  Tuple,
  tuple,
  Undefined,
  type Value,
  Withheld,
} from '../values/value.ts';

/** File (relative to the project if it lies inside), line, column and length. */
type Place = [file: string, line: number, column: number, length?: number];

interface Placed {
  at?: Place;
  /** One for each member. */
  places?: (Place | null)[];
}

/** A value as JSON. A bare number is an int; a dict's keys and values alternate. */
export type Encoded =
  | null
  | boolean
  | number
  | string
  | Encoded[]
  | { int: string }
  | { float: string }
  | ({ list: Encoded[] } & Placed)
  | ({ dict: Encoded[] } & Placed)
  | { tuple: Encoded[] }
  | { template: string; at?: Place }
  | { secret: Encoded }
  | { withheld: string; hint?: string; waitingFor?: string }
  | { undefined: string }
  | { date: string }
  | { omit: true }
  | { inProject: string }
  | { object: string; str: string; repr: string };

const MAX_DEPTH = 200;
const MAX_DIGITS = 4300;

/** An object that crossed the wire: it prints as it did, and has no attributes. */
class Printed extends PyObject {
  readonly typeName: string;
  private readonly text: string;
  private readonly source: string;

  constructor(typeName: string, text: string, source: string) {
    super();
    this.typeName = typeName;
    this.text = text;
    this.source = source;
  }

  repr(): string {
    return this.source;
  }

  override str(): string {
    return this.text;
  }
}

function placeOf({ file, line, column, length }: Position, root: string): Place {
  const name = file.startsWith(`${root}/`) ? relative(root, file) : file;
  return length === undefined ? [name, line, column] : [name, line, column, length];
}

function placesOf(container: object, keys: Iterable<unknown>, root: string | undefined): Placed {
  const at = root === undefined ? undefined : positionOf(container);
  if (!at || root === undefined) return {};
  const places = Array.from(keys, (key) => {
    const own = positionOf(container, key);
    return own && own !== at ? placeOf(own, root) : null;
  });
  return { at: placeOf(at, root), places };
}

function encodeObject(value: PyObject): Encoded {
  if (value === OMIT) return { omit: true };
  if (value instanceof PyDate) return { date: value.isoformat() };
  if (value instanceof Undefined) return { undefined: value.reason };
  if (value instanceof Withheld) return { withheld: value.reason, hint: value.hint, waitingFor: value.waitingFor };
  return { object: value.typeName, str: value.str(), repr: value.repr() };
}

/**
 * Opens every Secret in the value. When the project's root is given, positions are kept, and they and paths such as
 * `inventory_dir` follow the project to wherever it is decoded.
 */
export function encode(raw: Raw, root?: string): Encoded {
  if (typeof raw === 'bigint') return Number.isSafeInteger(Number(raw)) ? Number(raw) : { int: String(raw) };
  if (typeof raw === 'number') return { float: Object.is(raw, -0) ? '-0' : String(raw) };
  if (typeof raw === 'string' && root !== undefined && `${raw}/`.startsWith(`${root}/`)) {
    return { inProject: raw.slice(root.length) };
  }
  if (raw === null || typeof raw !== 'object') return raw;
  if (raw instanceof Template) {
    return { template: raw.source, at: raw.at && root !== undefined ? placeOf(raw.at, root) : undefined };
  }
  if (raw instanceof Secret) return { secret: encode(raw.open(), root) };
  if (raw instanceof Deferred) return encode(raw.get() ?? null, root);
  if (raw instanceof PyObject) return encodeObject(raw);
  if (raw instanceof Map) {
    const entries = [...raw].flatMap(([key, member]): [Scalar, Raw][] => {
      const got = member instanceof Deferred ? member.get() : member;
      return got === undefined ? [] : [[key, got]];
    });
    const keys = entries.map(([key]) => key);
    return { dict: entries.flat().map((part) => encode(part, root)), ...placesOf(raw, keys, root) };
  }
  const list = Array.from(raw, (item) => encode(item, root));
  if (raw instanceof Tuple) return { tuple: list };
  const placed = placesOf(raw, list.keys(), root);
  return placed.at ? { list, ...placed } : list;
}

function malformed(why: string): never {
  throw new TowlineError(`A value cannot be read: ${why}`);
}

function positionAt([file, line, column, length]: Place, root: string): Position {
  const at = { file: isAbsolute(file) ? file : join(root, file), line, column };
  return length === undefined ? at : { ...at, length };
}

function relocate<T extends object>(container: T, keys: Iterable<unknown>, { at, places }: Placed, root?: string): T {
  if (!at || root === undefined) return container;
  const parts = new Map<unknown, Position>();
  for (const [index, key] of [...keys].entries()) {
    const place = places?.[index];
    if (place) parts.set(key, positionAt(place, root));
  }
  locate(container, positionAt(at, root), parts);
  return container;
}

function readDate(text: string): PyDate {
  const full = fromIsoFormat(text);
  return text.includes('T') ? full : new PyDate(full.moment.year, full.moment.month, full.moment.day);
}

/** Without a root the input is not trusted, and only the forms of plain data are read. */
function decode(encoded: Encoded, root: string | undefined, depth: number): Raw {
  if (typeof encoded === 'number') return Number.isInteger(encoded) ? BigInt(encoded) : encoded;
  if (encoded === null || typeof encoded === 'string' || typeof encoded === 'boolean') return encoded;
  if (typeof encoded !== 'object') malformed('it is not JSON');
  if (depth > MAX_DEPTH) malformed(`it is nested more than ${MAX_DEPTH} deep`);
  const each = (items: Encoded[]): Raw[] =>
    Array.isArray(items) ? items.map((item) => decode(item, root, depth + 1)) : malformed('a list was expected');
  const text = (part: unknown): string => (typeof part === 'string' ? part : malformed('text was expected'));

  if (Array.isArray(encoded)) return each(encoded);
  if ('dict' in encoded) {
    const parts = each(encoded.dict);
    const dict: RawDict = new Map();
    for (let index = 0; index < parts.length; index += 2) {
      const [key, member] = [parts[index], parts[index + 1]];
      if (!isScalar(key) || member === undefined) malformed('a dict has a bad entry');
      dict.set(key, member);
    }
    return relocate(dict, dict.keys(), encoded, root);
  }
  if ('list' in encoded) {
    const list = each(encoded.list);
    return relocate(list, list.keys(), encoded, root);
  }
  if ('float' in encoded) return Number(text(encoded.float));
  if ('int' in encoded) {
    const digits = text(encoded.int);
    return digits.length <= MAX_DIGITS && /^-?\d+$/.test(digits) ? BigInt(digits) : malformed('an int has bad digits');
  }
  if ('date' in encoded) return readDate(text(encoded.date));
  if ('tuple' in encoded) return tuple(each(encoded.tuple) as Value[]);
  if ('object' in encoded) return new Printed(text(encoded.object), text(encoded.str), text(encoded.repr));
  if (root === undefined) malformed('only plain data is taken from a host');

  if ('template' in encoded) return new Template(encoded.template, encoded.at && positionAt(encoded.at, root));
  if ('inProject' in encoded) return root + encoded.inProject;
  if ('secret' in encoded) {
    const content = decode(encoded.secret, root, depth + 1);
    return new Secret(() => content);
  }
  if ('withheld' in encoded) return new Withheld(encoded.withheld, encoded.hint, encoded.waitingFor);
  return 'undefined' in encoded ? new Undefined(encoded.undefined) : OMIT;
}

/** For a signed manifest's values only. `root` is where the project lies on this machine. */
export function decodeTrusted(encoded: Encoded, root: string): Raw {
  return decode(encoded, root, 0);
}

/** For all that a host sent. It gives inert data or throws: never a Template, Secret, Withheld or position. */
export function decodeData(encoded: unknown): Value {
  return decode(encoded as Encoded, undefined, 0) as Value;
}
