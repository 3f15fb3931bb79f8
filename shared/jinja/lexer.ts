import { unescaped } from '../python/literal.ts';
import { escapeRegex } from '../python/regex.ts';
import { SPACE, strip } from '../python/strings.ts';
import { remembered } from '../text/remembered.ts';
import type { Scalar } from '../values/value.ts';
import { JinjaSyntaxError } from './source.ts';
import { keyOf, type Syntax } from './syntax.ts';
import type { Span } from './tree.ts';

/** The types are nunjucks' names, and `lineno` is the one place that its parser copies into its nodes. */
export interface Token extends Span {
  readonly type: 'data' | `${'block' | 'variable'}-${'start' | 'end'}` | 'symbol' | 'operator' | 'literal' | 'end';
  /** Empty for a delimiter, so that nunjucks finds no white space left to control. */
  readonly value: string;
  readonly literal: Scalar;
  readonly lineno: number;
}

const DIGITS = '\\d+(?:_\\d+)*';
const WHITE_SPACE = new RegExp(`[${SPACE}]+`, 'y');
const FLOAT = new RegExp(`(?<!\\.)${DIGITS}(?:(?:\\.${DIGITS})?e[+-]?${DIGITS}|\\.${DIGITS})`, 'iy');
const INTEGER = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const ASCII_NAME = /[a-zA-Z_]\w*(?![\w\u00aa-\uffff])/y;
const STRING = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy;
const OPERATOR = /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };
const LINE_END = /\s*(?:\n|$)/y;
const REST_OF_LINE = /[^\n]*/y;
const TEXT_END = /$/y;

interface Rules {
  /** Has a group for each of `kinds`, and a last one for the sign. */
  readonly opening: RegExp;
  readonly kinds: readonly ('variable' | 'comment' | 'block' | 'line' | 'lineComment')[];
  readonly raw: RegExp;
  readonly rawEnd: RegExp;
  readonly commentEnd: RegExp;
  readonly blockEnd: RegExp;
  readonly variableEnd: RegExp;
}

const rulesBySyntax = new Map<string, Rules>();

function makeRules(syntax: Syntax): Rules {
  const space = `[${SPACE}]*`;
  const trimmed = (end: string): string => `(?:\\+${end}|-${end}${space}|${end}${syntax.trimBlocks ? '\\n?' : ''})`;
  const [blockEnd, variableEnd] = [escapeRegex(syntax.blockEnd), escapeRegex(syntax.variableEnd)];
  const openings = [
    ['variable', '', syntax.variableStart],
    ['comment', '', syntax.commentStart],
    ['block', '', syntax.blockStart],
    ['line', '(?<=^|\\n)[ \\t\\v]*', syntax.lineStatement],
    ['lineComment', '(?<![ \\t])[ \\t]*', syntax.lineComment],
  ] as const;
  const used = openings.filter(([, , mark]) => mark !== '').sort((a, b) => b[2].length - a[2].length);
  return {
    opening: new RegExp(
      `(?:${used.map(([, before, mark]) => `(${before}${escapeRegex(mark)})`).join('|')})([-+]?)`,
      'g',
    ),
    kinds: used.map(([kind]) => kind),
    raw: new RegExp(`${space}raw${space}(?:-${blockEnd}${space}|${blockEnd})`, 'y'),
    rawEnd: new RegExp(`${escapeRegex(syntax.blockStart)}([-+]?)${space}endraw${space}${trimmed(blockEnd)}`, 'g'),
    commentEnd: new RegExp(trimmed(escapeRegex(syntax.commentEnd)), 'g'),
    blockEnd: new RegExp(trimmed(blockEnd), 'y'),
    variableEnd: new RegExp(`-${variableEnd}${space}|${variableEnd}`, 'y'),
  };
}

/** Gives a text's tokens a tag at a time, so that few are alive at once. The text has Unix newlines. */
export class Lexer {
  private readonly text: string;
  private index: number;
  private readonly syntax: Syntax;
  private tokens: Token[] = [];
  private readonly rules: Rules;

  constructor(text: string, index: number, syntax: Syntax) {
    this.text = text;
    this.index = index;
    this.syntax = syntax;
    this.rules = remembered(rulesBySyntax, keyOf(syntax), () => makeRules(syntax));
  }

  /** At least one token: the text before the next tag, and that tag's. After the last comes `end`. */
  next(): readonly Token[] {
    this.tokens = [];
    while (this.tokens.length === 0) this.piece();
    return this.tokens;
  }

  /** The tokens that the whole text would have between `{{` and `}}`. */
  expression(): readonly Token[] {
    this.tag('variable-start', 'variable-end', 0, TEXT_END);
    return this.tokens;
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.index;
    if (!pattern.test(this.text)) return false;
    this.index = pattern.lastIndex;
    return true;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    const found = pattern.exec(this.text);
    if (found) this.index = pattern.lastIndex;
    return found;
  }

  private emit(type: Token['type'], start: number, value: string, literal: Scalar): void {
    this.tokens.push({ type, value, literal, start, end: this.index, lineno: start });
  }

  private fail(message: string, start: number, end: number, hint?: string): never {
    throw new JinjaSyntaxError(message, { start, end }, hint);
  }

  private newlines(text: string): string {
    return this.syntax.newline === '\n' ? text : text.replaceAll('\n', this.syntax.newline);
  }

  /** The text before a tag, less the white space that the tag's sign or `lstrip_blocks` takes. */
  private data(start: number, end: number, sign: string | undefined, isBlock: boolean): void {
    let text = this.text.slice(start, end);
    if (sign === '-') text = strip(text, null, 'right');
    else if (sign === '' && isBlock && this.syntax.lstripBlocks) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const startsLine = lineStart > 0 || start === 0 || this.text[start - 1] === '\n';
      if (startsLine && strip(text.slice(lineStart)) === '') text = text.slice(0, lineStart);
    }
    if (text !== '') this.emit('data', start, this.newlines(text), null);
  }

  private piece(): void {
    const { syntax, rules, text, index: start } = this;
    const opening = start < text.length ? this.take(rules.opening) : null;
    if (!opening) {
      this.index = text.length;
      this.data(start, text.length, undefined, false);
      this.emit('end', text.length, '', null);
      return;
    }
    let group = 1;
    while (opening[group] === undefined) group++;
    const kind = rules.kinds[group - 1];
    const at = opening.index;
    if (at > start) this.data(start, at, opening[opening.length - 1], kind !== 'variable');
    if (kind === 'variable') {
      if (!this.tag('variable-start', 'variable-end', at, rules.variableEnd))
        this.unclosed(opening, syntax.variableEnd);
    } else if (kind === 'comment') {
      if (!this.skip(rules.commentEnd)) this.unclosed(opening, syntax.commentEnd);
    } else if (kind === 'lineComment') this.skip(REST_OF_LINE);
    else if (kind === 'line') this.tag('block-start', 'block-end', at, LINE_END);
    else if (this.skip(rules.raw)) {
      const from = this.index;
      const closing = this.take(rules.rawEnd) ?? this.fail('this raw has no endraw', at, from);
      this.data(from, closing.index, closing[1], true);
    } else if (!this.tag('block-start', 'block-end', at, rules.blockEnd)) this.unclosed(opening, syntax.blockEnd);
  }

  private unclosed({ 0: mark, index }: RegExpExecArray, closer: string): never {
    const hint = `If ${mark} is meant as text, put it between {% raw %} and {% endraw %}.`;
    return this.fail(`this ${mark} has no ${closer}`, index, index + mark.length, hint);
  }

  /** Whether the tag ended. Its end counts only outside brackets, so `{{ {'a': {'b': 1}} }}` is one tag. */
  private tag(first: Token['type'], last: Token['type'], start: number, closing: RegExp): boolean {
    const { text } = this;
    const escapes = first === 'block-start' || !this.syntax.literalBackslashes;
    const open: number[] = [];
    this.emit(first, start, '', null);
    for (;;) {
      const at = this.index;
      if (open.length === 0 && this.skip(closing)) {
        this.emit(last, at, '', null);
        return true;
      }
      if (at >= text.length) {
        const opener = open.pop();
        return opener === undefined ? false : this.fail(`this ${text[opener]} is never closed`, opener, opener);
      }
      const next = text[at] as string;
      if (next <= ' ' && this.skip(WHITE_SPACE)) continue;
      if (next === '"' || next === "'") this.string(escapes);
      else if (next >= '0' && next <= '9') this.number();
      else if (this.skip(ASCII_NAME)) this.emit('symbol', at, text.slice(at, this.index), null);
      else if (this.skip(OPERATOR)) {
        if (next === '(' || next === '[' || next === '{') open.push(at);
        else if (next === ')' || next === ']' || next === '}') this.close(at, open.pop());
        this.emit('operator', at, text.slice(at, this.index), null);
      } else if (this.skip(/\p{XID_Continue}+/uy)) this.emit('symbol', at, text.slice(at, this.index), null);
      else if (!this.skip(WHITE_SPACE)) {
        this.fail(`unexpected character '${String.fromCodePoint(text.codePointAt(at) as number)}'`, at, at);
      }
    }
  }

  private close(at: number, opener: number | undefined): void {
    const mark = this.text[at];
    const wanted = opener === undefined ? undefined : CLOSERS[this.text[opener] as string];
    if (mark !== wanted) this.fail(`unexpected ${mark}${wanted ? `, where ${wanted} is due` : ''}`, at, at);
  }

  private number(): void {
    const at = this.index;
    const isFloat = this.skip(FLOAT);
    if (!isFloat) this.skip(INTEGER);
    const digits = this.text.slice(at, this.index).replaceAll('_', '');
    this.emit('literal', at, '', isFloat ? Number(digits) : BigInt(digits));
  }

  private string(escapes: boolean): void {
    const at = this.index;
    if (!this.skip(STRING)) this.fail('this string is never closed', at, at);
    const body = this.newlines(this.text.slice(at + 1, this.index - 1));
    try {
      this.emit('literal', at, '', escapes && body.includes('\\') ? unescaped(body) : body);
    } catch {
      this.fail('this string has a malformed \\x, \\u or \\U', at, this.index, 'Write a backslash as two.');
    }
  }
}
