import { type Dict, isScalar, type Value } from '../values/value.ts';

const MAX_DEPTH = 100;
const DIGITS = String.raw`\d(?:_?\d)*`;
const SPACE = /[ \t\f\r\n]*(?:#.*[ \t\f\r\n]*)*/y;
const TEXT = /(?<prefix>[rR][bB]?|[bB][rR]?|[uU])?(?<quote>"""|'''|"|')(?<body>(?:\\.|[^\\])*?)\k<quote>/sy;
const FLOAT = new RegExp(
  String.raw`(?:(?:${DIGITS})?\.${DIGITS}|${DIGITS}\.)(?:[eE][-+]?${DIGITS})?|${DIGITS}[eE][-+]?${DIGITS}`,
  'y',
);
const INT = /0[xX](?:_?[\da-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*/y;
const WORDS: ReadonlyMap<string, Value> = new Map([
  ['True', true],
  ['False', false],
  ['None', null],
]);
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs;
export const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const ESCAPED: Readonly<Record<string, string>> = { ...CONTROL_ESCAPES, '\n': '', '\\': '\\', "'": "'", '"': '"' };

/** Thrown as it is: most INI values are not literals, and a stack trace for each would cost more than reading them. */
const NOT_A_LITERAL = new Error('not a Python literal');

/** The text that a string literal's body stands for. Throws on a malformed escape. */
export function unescaped(body: string): string {
  return body.replace(ESCAPE, (whole, octal, byte, short, long, letter) => {
    if (letter && 'xuU'.includes(letter)) throw NOT_A_LITERAL;
    if (letter) return ESCAPED[letter] ?? whole;
    return String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16));
  });
}

class LiteralReader {
  private readonly source: string;
  private index = 0;

  constructor(source: string) {
    this.source = source;
  }

  all(): Value {
    const { items, comma } = this.items('', 0);
    if (items.length === 0) throw NOT_A_LITERAL;
    return comma ? items : (items[0] as Value);
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    const found = pattern.exec(this.source);
    if (found) this.index = pattern.lastIndex;
    return found;
  }

  /** The empty mark is the end of the source. */
  private take(mark: string): boolean {
    this.match(SPACE);
    if (this.source.charAt(this.index) !== mark) return false;
    this.index += mark.length;
    return true;
  }

  private separated(close: string, item: () => void): boolean {
    let comma = false;
    while (!this.take(close)) {
      item();
      if (this.take(close)) break;
      if (!this.take(',')) throw NOT_A_LITERAL;
      comma = true;
    }
    return comma;
  }

  private items(close: string, depth: number): { items: Value[]; comma: boolean } {
    const items: Value[] = [];
    return { items, comma: this.separated(close, () => items.push(this.value(depth + 1))) };
  }

  private dictOrSet(depth: number): Value {
    const dict: Dict = new Map();
    const set = new Set<Value>();
    this.separated('}', () => {
      const key = this.value(depth + 1);
      if (!isScalar(key)) throw NOT_A_LITERAL;
      if (this.take(':')) dict.set(key, this.value(depth + 1));
      else set.add(key);
    });
    if (set.size > 0 && dict.size > 0) throw NOT_A_LITERAL;
    return set.size > 0 ? [...set] : dict;
  }

  /** Texts that follow one another are one. */
  private text(): string | undefined {
    let text: string | undefined;
    for (let found = this.match(TEXT); found; found = this.match(TEXT)) {
      const { prefix = '', body = '' } = found.groups ?? {};
      text = (text ?? '') + (/r/i.test(prefix) ? body : unescaped(body));
      this.match(SPACE);
    }
    return text;
  }

  private number(): bigint | number {
    const negative = !this.take('+') && this.take('-');
    this.match(SPACE);
    const float = this.match(FLOAT);
    const digits = (float ?? this.match(INT))?.[0].replaceAll('_', '');
    if (digits === undefined) throw NOT_A_LITERAL;
    const size = float ? Number(digits) : BigInt(digits);
    return negative ? -size : size;
  }

  private value(depth: number): Value {
    if (depth > MAX_DEPTH) throw NOT_A_LITERAL;
    if (this.take('[')) return this.items(']', depth).items;
    if (this.take('{')) return this.dictOrSet(depth);
    if (this.take('(')) {
      const { items, comma } = this.items(')', depth);
      return items.length === 1 && !comma ? (items[0] as Value) : items;
    }
    const word = this.match(/True|False|None/y);
    return word ? (WORDS.get(word[0]) as Value) : (this.text() ?? this.number());
  }
}

/** Python's `ast.literal_eval`, with tuples and sets as lists and bytes as text. Nothing if it is not a literal. */
export function readLiteral(source: string): Value | undefined {
  try {
    return new LiteralReader(source).all();
  } catch (error) {
    if (error === NOT_A_LITERAL) return undefined;
    throw error;
  }
}
