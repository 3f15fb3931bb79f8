import { TowlineError } from '../source/error.ts';
import { remembered } from '../text/remembered.ts';
import { type Dict, tuple, type Value } from '../values/value.ts';
import { CONTROL_ESCAPES } from './literal.ts';
import { type RegexFlags, type Translation, translateRegex } from './regex-syntax.ts';

/** Python's `re.Match`. Offsets are JavaScript's. */
export class Match {
  private readonly found: RegExpExecArray;
  private readonly translation: Translation;
  readonly start: number;
  readonly end: number;

  constructor(found: RegExpExecArray, translation: Translation) {
    this.found = found;
    this.translation = translation;
    this.start = found.index;
    this.end = found.index + found[0].length;
  }

  /** Null if the group took no part. */
  group(which: number | string = 0): string | null {
    return this.found[groupIndex(this.translation, which)] ?? null;
  }

  groups(): (string | null)[] {
    return this.translation.groups.slice(1).map((index) => this.found[index] ?? null);
  }

  named(): Dict {
    return new Map(Array.from(this.translation.names, ([name, number]) => [name, this.group(number)]));
  }

  /** Fills in a replacement's `\1` and `\g<name>`. */
  expand(replacement: string): string {
    return fill(parseReplacement(replacement, this.translation), this.found);
  }
}

function groupIndex({ groups, names }: Translation, which: number | string): number {
  const index = groups[typeof which === 'number' ? which : (names.get(which) ?? -1)];
  if (index === undefined) throw new TowlineError(`the regular expression has no group ${which}`);
  return index;
}

/** Text, and JavaScript's numbers of groups. */
type Replacement = readonly (string | number)[];

function parseReplacement(replacement: string, translation: Translation): Replacement {
  const pieces = replacement.matchAll(/[^\\]+|\\(?:g<([^>]*)>|(0[0-7]{0,2}|[0-7]{3})|(\d\d?)|(.?))/gs);
  return Array.from(pieces, ([text, name, octal, number, other]) => {
    const group = name ?? number;
    if (group !== undefined) return groupIndex(translation, /^\d+$/.test(group) ? Number(group) : group);
    if (octal !== undefined) return String.fromCharCode(Number.parseInt(octal, 8));
    if (other === undefined) return text;
    const known = other === '\\' ? other : CONTROL_ESCAPES[other];
    if (known !== undefined || /[^a-z]/i.test(other)) return known ?? text;
    throw new TowlineError(`bad escape ${text} in the replacement '${replacement}'`, {
      hint: 'Write a backslash as two.',
    });
  });
}

function fill(replacement: Replacement, found: RegExpExecArray): string {
  return replacement.map((piece) => (typeof piece === 'string' ? piece : (found[piece] ?? ''))).join('');
}

/** How a pattern is applied: what follows its source, and JavaScript's flag. */
const MANNERS = {
  search: ['', 'g'],
  match: ['', 'y'],
  whole: ['$', 'y'],
} as const;

/** Python's compiled pattern. */
export class Regex {
  private readonly pattern: string;
  private readonly flags: RegexFlags;
  private readonly translation: Translation;
  private readonly compiled = new Map<string, RegExp>();

  constructor(pattern: string, flags: RegexFlags) {
    this.pattern = pattern;
    this.flags = flags;
    this.translation = translateRegex(pattern, flags, true);
  }

  private native(manner: keyof typeof MANNERS, text: string): RegExp {
    const isAscii = !/[^\t-\r -~]/.test(text);
    return remembered(this.compiled, manner + isAscii, () => {
      const { source } = isAscii ? this.translation : translateRegex(this.pattern, this.flags, false);
      const [ending, flag] = MANNERS[manner];
      return new RegExp(source + ending, `u${flag}`);
    });
  }

  private find(native: RegExp, text: string, from: number): RegExpExecArray | null {
    native.lastIndex = from;
    try {
      return native.exec(text);
    } catch {
      // V8 compiles an expression at its first use, and has a bounded stack both for that and for backtracking.
      throw new TowlineError('this regular expression is too large, or backtracks too deep in this text');
    }
  }

  private first(manner: keyof typeof MANNERS, text: string): Match | undefined {
    const found = this.find(this.native(manner, text), text, 0);
    return found ? new Match(found, this.translation) : undefined;
  }

  private *all(text: string): Iterable<RegExpExecArray> {
    const native = this.native('search', text);
    const isInPair = (index: number): boolean => (text.codePointAt(index - 1) ?? 0) > 0xffff;
    for (let found = this.find(native, text, 0); found;) {
      // V8 finds empty matches between the halves of a surrogate pair.
      if (!isInPair(found.index)) yield found;
      const next = found.index + (found[0].length || 1);
      found = this.find(native, text, isInPair(next) ? next + 1 : next);
    }
  }

  test(text: string): boolean {
    return this.search(text) !== undefined;
  }

  search(text: string): Match | undefined {
    return this.first('search', text);
  }

  match(text: string): Match | undefined {
    return this.first('match', text);
  }

  fullMatch(text: string): Match | undefined {
    return this.first('whole', text);
  }

  findAll(text: string): Value[] {
    return Array.from(this.all(text), (found) => {
      const match = new Match(found, this.translation);
      const groups = match.groups().map((group) => group ?? '');
      return groups.length > 1 ? tuple(groups) : (groups[0] ?? match.group());
    });
  }

  /** Python's `subn`. A `most` of 0 means all. */
  sub(replacement: string, text: string, most = 0): { text: string; count: number } {
    const pieces = parseReplacement(replacement, this.translation);
    let [result, from, count] = ['', 0, 0];
    for (const found of this.all(text)) {
      if (most !== 0 && count >= most) break;
      result += text.slice(from, found.index) + fill(pieces, found);
      from = found.index + found[0].length;
      count++;
    }
    return { text: result + text.slice(from), count };
  }
}

const regexes = new Map<string, Regex>();

/** Python's `re.compile`. */
export function compileRegex(pattern: string, flags: RegexFlags = {}): Regex {
  const key = `${+!flags.ignoreCase}${+!flags.multiline}${+!flags.dotAll}${pattern}`;
  return remembered(regexes, key, () => new Regex(pattern, flags));
}

/** Python's `re.escape`. */
export function escapeRegex(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');
}
