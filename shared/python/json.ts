import { TowlineError } from '../source/error.ts';
import { longJson } from '../text/long-json.ts';
import { defined } from '../values/absence.ts';
import { type Dict, isDict, PyObject, type Scalar, type Value } from '../values/value.ts';
import { compare } from './compare.ts';
import { PyDate } from './datetime.ts';
import { limitCharacters } from './limits.ts';
import { reprFloat, str } from './repr.ts';

interface JsonOptions {
  readonly indent?: number | string | undefined;
  /** Ansible makes text of the keys before it sorts them, so 10 comes before 9. Jinja sorts them by value. */
  readonly sortKeys?: boolean | 'by value' | undefined;
  /** On by default, as in Python. */
  readonly ensureAscii?: boolean | undefined;
  /** What goes between items, and between a key and its value. */
  readonly separators?: readonly [string, string] | undefined;
  readonly allowNan?: boolean | undefined;
  /** An object that JSON has no form for is an error, and not its text. */
  readonly strict?: boolean | undefined;
}

const MAX_DEPTH = 500;

function bare(value: Exclude<Scalar, string>): string {
  return typeof value === 'number' && Number.isFinite(value) ? reprFloat(value) : String(value);
}

function refuseToWrite(what: string): never {
  throw new TowlineError(`${what} cannot be written as JSON`);
}

/** Python's `json.dumps`. */
export function toJson(value: Value, options: JsonOptions = {}): string {
  const { indent, sortKeys, ensureAscii = true, separators, allowNan = true, strict } = options;
  const step = typeof indent === 'number' ? ' '.repeat(Math.max(indent, 0)) : indent;
  const [comma, colon] = separators ?? [step === undefined ? ', ' : ',', ': '];

  function quote(text: string): string {
    const quoted = longJson(text);
    if (!ensureAscii) return quoted;
    return quoted.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  }

  function wrap(open: string, parts: string[], close: string, depth: number): string {
    limitCharacters(parts.reduce((sum, part) => sum + part.length, 0));
    if (step === undefined || parts.length === 0) return open + parts.join(comma) + close;
    const margin = `\n${step.repeat(depth)}`;
    return open + margin + step + parts.join(comma + margin + step) + margin + close;
  }

  function write(item: Value, depth: number): string {
    if (typeof item === 'string') return quote(item);
    if (!allowNan && typeof item === 'number' && !Number.isFinite(item)) refuseToWrite(reprFloat(item));
    if (item === null || typeof item !== 'object') return bare(item);
    if (item instanceof PyDate) return quote(item.isoformat());
    if (item instanceof PyObject) return strict ? refuseToWrite(`a ${defined(item).typeName}`) : quote(str(item));
    if (depth > MAX_DEPTH) refuseToWrite(`data nested more than ${MAX_DEPTH} deep`);
    if (!isDict(item)) {
      const items = Array.from(item, (member) => write(member, depth + 1));
      return wrap('[', items, ']', depth);
    }
    const entries = Array.from(item, ([key, member]) => ({
      key,
      text: typeof key === 'string' ? key : bare(key),
      member,
    }));
    if (sortKeys) entries.sort((a, b) => (sortKeys === 'by value' ? compare(a.key, b.key) : compare(a.text, b.text)));
    const members = entries.map(({ text, member }) => quote(text) + colon + write(member, depth + 1));
    return wrap('{', members, '}', depth);
  }

  return write(value, 0);
}

const SPACE = /[ \t\n\r]*/y;
const BARE = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|true|false|null|NaN|-?Infinity/y;
const WORDS = new Map<string, Scalar>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', Number.NaN],
  ['Infinity', Number.POSITIVE_INFINITY],
  ['-Infinity', Number.NEGATIVE_INFINITY],
]);

/** Python's `json.loads`. Unlike `JSON.parse` it keeps `1.0` a float, big integers whole and numeric keys in order. */
export function parseJson(text: string): Value {
  let at = 0;

  function refuse(expected: string): never {
    const before = text.slice(0, at).split('\n');
    const column = (before.at(-1)?.length ?? 0) + 1;
    throw new TowlineError(`not valid JSON: expected ${expected} at line ${before.length}, column ${column}`);
  }

  function peek(): string | undefined {
    SPACE.lastIndex = at;
    SPACE.test(text);
    at = SPACE.lastIndex;
    return text[at];
  }

  function take(mark: string): boolean {
    if (peek() !== mark) return false;
    at++;
    return true;
  }

  function string(): string {
    let end = at + 1;
    while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    try {
      const content: string = JSON.parse(text.slice(at, end + 1));
      at = end + 1;
      return content;
    } catch {
      return refuse('a closed string with valid escapes and no control characters');
    }
  }

  function members(close: string, member: () => void): void {
    if (take(close)) return;
    do member();
    while (take(','));
    if (!take(close)) refuse(`',' or '${close}'`);
  }

  function read(depth: number): Value {
    if (depth > MAX_DEPTH) refuse(`at most ${MAX_DEPTH} levels of nesting`);
    if (peek() === '"') return string();
    if (take('[')) {
      const list: Value[] = [];
      members(']', () => list.push(read(depth + 1)));
      return list;
    }
    if (take('{')) {
      const dict: Dict = new Map();
      members('}', () => {
        const key = peek() === '"' ? string() : refuse('a key in double quotes');
        if (!take(':')) refuse("':'");
        dict.set(key, read(depth + 1));
      });
      return dict;
    }
    BARE.lastIndex = at;
    const [token, fraction, exponent] = BARE.exec(text) ?? refuse('a value');
    at += token.length;
    const word = WORDS.get(token);
    if (word !== undefined) return word;
    return fraction || exponent ? Number(token) : BigInt(token);
  }

  const value = read(0);
  if (peek() !== undefined) refuse('the end of the text');
  return value;
}
