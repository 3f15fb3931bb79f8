import { TowlineError, Unsupported } from '../source/error.ts';
import { CONTROL_ESCAPES } from './literal.ts';
import { SPACE } from './strings.ts';

export interface RegexFlags {
  readonly ignoreCase?: boolean | undefined;
  readonly multiline?: boolean | undefined;
  readonly dotAll?: boolean | undefined;
}

export interface Translation {
  /** For a JavaScript RegExp with the `u` flag. */
  readonly source: string;
  /** The JavaScript number of each of Python's groups, from 0. They differ because an atomic group needs a group. */
  readonly groups: readonly number[];
  readonly names: ReadonlyMap<string, number>;
}

const MAX_DEPTH = 200;
const UNICODE_CLASSES: Readonly<Record<string, string>> = { d: '\\p{Nd}', s: SPACE, w: '\\p{L}\\p{N}_' };
const ASCII_CLASSES: Readonly<Record<string, string>> = { d: '0-9', s: '\\t-\\r ', w: 'a-zA-Z0-9_' };
/** V8 lets `(?![^])` match inside a surrogate pair, so the ends of the text are `^` and `$` without the `m` flag. */
const LINE_START = '(?:^|(?<=\\n))';
const LINE_END = '(?=\\n|$)';

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** Reads Python's syntax and writes JavaScript's. `flags` holds Python's letters. */
class Translator {
  private readonly pattern: string;
  private flags: string;
  private readonly asciiText: boolean;
  private index = 0;
  private depth = 0;
  /** JavaScript's groups get names here, and numbers once it is known which ones there are. */
  private groupCount = 0;
  private atomicCount = 0;
  private readonly closed = new Set<number>();
  private readonly names = new Map<string, number>();

  constructor(pattern: string, flags: string, asciiText: boolean) {
    this.pattern = pattern;
    this.flags = flags;
    this.asciiText = asciiText;
  }

  translate(): Translation {
    for (let found = this.take(/\(\?([aimsux]+)\)/y); found; found = this.take(/\(\?([aimsux]+)\)/y)) {
      this.flags += found[1];
    }
    const source = `(?${this.flags.includes('i') ? 'i' : ''}:${this.alternatives()})`;
    if (this.index < this.pattern.length) this.fail('a ) closes nothing');
    const groups = [0];
    for (const [index, [, kind]] of [...source.matchAll(/\(\?<([ga])\d+>/g)].entries()) {
      if (kind === 'g') groups.push(index + 1);
    }
    return { source, groups, names: this.names };
  }

  private fail(reason: string): never {
    throw new TowlineError(`bad regular expression '${this.pattern}': ${reason} at position ${this.index}`);
  }

  private take(expression: RegExp): RegExpExecArray | null {
    expression.lastIndex = this.index;
    const found = expression.exec(this.pattern);
    if (found) this.index = expression.lastIndex;
    return found;
  }

  private next(): string {
    return this.take(/./suy)?.[0] ?? this.fail('it ends too early');
  }

  private alternatives(): string {
    let source = '';
    for (;;) {
      this.skipComments();
      if (this.index >= this.pattern.length || this.pattern[this.index] === ')') return source;
      source += this.take(/\|/y) ? '|' : (this.anchor() ?? this.repeated(this.atom()));
    }
  }

  private skipComments(): void {
    this.take(this.flags.includes('x') ? /(?:[\t-\r ]|#[^\n]*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  }

  private anchor(): string | undefined {
    const mark = this.take(/[$^]|\\[AZbB]/y)?.[0];
    if (mark === undefined) return undefined;
    const multiline = this.flags.includes('m');
    if (mark === '^' || mark === '\\A') return mark === '^' && multiline ? LINE_START : '^';
    if (mark === '$') return multiline ? LINE_END : '(?=\\n?$)';
    if (mark === '\\Z') return '$';
    if (this.classes() === ASCII_CLASSES) return mark === '\\b' ? mark : '(?!^$)\\B';
    const word = `[${UNICODE_CLASSES.w}]`;
    const edge = `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
    return mark === '\\b' ? edge : `(?!^$|${edge})`;
  }

  private classes(): Readonly<Record<string, string>> {
    return this.asciiText || this.flags.includes('a') ? ASCII_CLASSES : UNICODE_CLASSES;
  }

  private quantifier(): string | undefined {
    const found = this.take(/[*+?]|\{(\d+)\}|\{(\d*),(\d*)\}/y);
    if (found?.[2] === undefined) return found?.[0];
    if (found[3] && Number(found[2]) > Number(found[3])) this.fail('the least count is over the greatest');
    return `{${found[2] || 0},${found[3]}}`;
  }

  private repeated(atom: string): string {
    this.skipComments();
    const count = this.quantifier();
    if (count === undefined) return atom;
    const manner = this.take(/[?+]/y)?.[0] ?? '';
    const source = `(?:${atom})${count}`;
    return manner === '+' ? this.atomic(source) : source + manner;
  }

  /** A lookahead never gives back what it matched. */
  private atomic(source: string): string {
    const name = `a${++this.atomicCount}`;
    return `(?:(?=(?<${name}>${source}))\\k<${name}>)`;
  }

  private atom(): string {
    if (this.quantifier()) this.fail('there is nothing to repeat');
    const character = this.next();
    if (character === '(') return this.group();
    if (character === '[') return this.set();
    if (character === '.') return this.flags.includes('s') ? '[^]' : '[^\\n]';
    if (character !== '\\') return literal(character);
    const named = this.namedClass();
    if (named) return `[${named.negated ? '^' : ''}${named.members}]`;
    const reference = this.take(/(?![0-7]{3})[1-9]\d?/y);
    return reference ? this.reference(Number(reference[0])) : literal(this.escaped());
  }

  private span(from: string, to: string): string {
    const [first = 0, last = 0] = [from.codePointAt(0), to.codePointAt(0)];
    if (first > last) this.fail(`the range ${from}-${to} runs backwards`);
    return first === last ? literal(from) : `${literal(from)}-${literal(to)}`;
  }

  private namedClass(): { members: string; negated: boolean } | undefined {
    const letter = this.take(/[dsw]/iy)?.[0];
    return letter ? { members: this.classes()[letter.toLowerCase()] as string, negated: letter < 'a' } : undefined;
  }

  /** The character that an escape stands for; its backslash has been read. */
  private escaped(): string {
    const hex = this.take(/x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})/y);
    if (hex) return String.fromCodePoint(Number.parseInt(hex[0].slice(1), 16));
    const octal = this.take(/[0-7]{1,3}/y);
    if (octal) return String.fromCodePoint(Number.parseInt(octal[0], 8));
    const character = this.next();
    return (
      CONTROL_ESCAPES[character] ?? (/[a-z\d]/i.test(character) ? this.fail(`bad escape \\${character}`) : character)
    );
  }

  private set(): string {
    const negated = this.take(/\^/y) !== null;
    let members = '';
    const complements: string[] = [];
    const member = (): string | undefined => {
      if (this.index >= this.pattern.length) this.fail('a [ is never closed');
      const character = this.next();
      if (character !== '\\') return character;
      const named = this.namedClass();
      if (!named) return this.escaped();
      if (named.negated) complements.push(`[^${named.members}]`);
      else members += named.members;
      return undefined;
    };
    do {
      const from = member();
      const isRange = this.take(/-(?!\])/y) !== null;
      const to = isRange ? member() : from;
      if (from !== undefined && to !== undefined) members += this.span(from, to);
      else if (isRange) this.fail('a range needs a character at each end');
    } while (!this.take(/\]/y));
    if (complements.length === 0) return `[${negated ? '^' : ''}${members}]`;
    // One lookahead, and not alternatives that overlap, or a repeated set would backtrack exponentially.
    return `(?:(?${negated ? '!' : '='}[${members}]|${complements.join('|')})[^])`;
  }

  private reference(group: number | undefined): string {
    if (group === undefined || !this.closed.has(group)) this.fail('there is no such group to refer to');
    return `\\k<g${group}>`;
  }

  private body(): string {
    if (++this.depth > MAX_DEPTH) this.fail(`groups are nested over the limit of ${MAX_DEPTH} levels`);
    const source = this.alternatives();
    this.depth--;
    if (!this.take(/\)/y)) this.fail('a ( is never closed');
    return source;
  }

  private group(): string {
    const name = this.take(/\?P<([\p{L}_][\p{L}\p{N}_]*)>/uy)?.[1];
    if (name !== undefined || !this.take(/\?/y)) {
      const number = ++this.groupCount;
      if (name !== undefined && this.names.has(name)) this.fail(`two groups are named ${name}`);
      if (name !== undefined) this.names.set(name, number);
      const source = `(?<g${number}>${this.body()})`;
      this.closed.add(number);
      return source;
    }
    const look = this.take(/<?[=!]/y);
    if (look) return `(?${look[0]}${this.body()})`;
    if (this.take(/>/y)) return this.atomic(this.body());
    const earlier = this.take(/P=([^)]*)\)/y);
    if (earlier) return this.reference(this.names.get(earlier[1] as string));
    if (this.take(/\(/y)) throw new Unsupported(`Towline does not support the conditional group in '${this.pattern}'`);
    if (this.take(/[aimsux]+\)/y)) this.fail('flags for the whole expression must come first');
    const [, on, off = ''] = this.take(/([aimsux]*)(?:-([imsx]+))?:/y) ?? this.fail('unknown kind of group');
    const outer = this.flags;
    this.flags = [...(outer + on)].filter((flag) => !off.includes(flag)).join('');
    const source = `(?${this.flags.includes('i') ? 'i' : '-i'}:${this.body()})`;
    this.flags = outer;
    return source;
  }
}

/** Unicode's classes take V8 milliseconds to compile, so `asciiText` asks for a form that is right for plain text only. */
export function translateRegex(pattern: string, flags: RegexFlags, asciiText: boolean): Translation {
  const letters = (flags.ignoreCase ? 'i' : '') + (flags.multiline ? 'm' : '') + (flags.dotAll ? 's' : '');
  return new Translator(pattern, letters, asciiText).translate();
}
