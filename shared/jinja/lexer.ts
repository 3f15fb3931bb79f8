import { unescaped } from '../python/literal.ts';
import { SPACE, strip } from '../python/strings.ts';
import { remembered } from '../text/remembered.ts';
import type { Scalar } from '../values/value.ts';
import { JinjaSyntaxError } from './source.ts';
import type { Syntax } from './syntax.ts';
import type { Span } from './tree.ts';

/** The types are nunjucks' names, and `lineno` is the one place that its parser copies into its nodes. */
export interface Token extends Span {
  readonly type: 'data' | `${'block' | 'variable'}-${'start' | 'end'}` | 'symbol' | 'operator' | 'literal';
  /** Empty for a delimiter, so that nunjucks finds no white space left to control. */
  readonly value: string;
  readonly literal: Scalar;
  readonly lineno: number;
  readonly previousEnd: number;
}

const DIGITS = '\\d+(?:_\\d+)*';
const WHITE_SPACE = new RegExp(`[${SPACE}]*`, 'y');
const FLOAT = new RegExp(`(?<!\\.)${DIGITS}(?:(?:\\.${DIGITS})?e[+-]?${DIGITS}|\\.${DIGITS})`, 'iy');
const INTEGER = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const NAME = /[\w\u00aa-\uffff]+/y;
const STRING = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy;
const OPERATOR = /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

interface Rules {
  readonly opening: RegExp;
  readonly raw: RegExp;
  readonly rawEnd: RegExp;
  readonly commentEnd: RegExp;
  readonly blockEnd: RegExp;
  readonly variableEnd: RegExp;
}

const rulesBySyntax = new Map<string, Rules>();

function makeRules(syntax: Syntax): Rules {
  const quoted = (text: string): string => text.replace(/\W/g, '\\$&');
  const space = `[${SPACE}]*`;
  const trimmed = (end: string): string => `(?:\\+${end}|-${end}${space}|${end}${syntax.trimBlocks ? '\\n?' : ''})`;
  const [blockEnd, variableEnd] = [quoted(syntax.blockEnd), quoted(syntax.variableEnd)];
  const openings = [
    ['variable', '', syntax.variableStart],
    ['comment', '', syntax.commentStart],
    ['block', '', syntax.blockStart],
    ['line', '(?<=^|\\n)[ \\t\\v]*', syntax.lineStatement],
    ['lineComment', '(?<![ \\t])[ \\t]*', syntax.lineComment],
  ] as const;
  const alternatives = openings
    .filter(([, , mark]) => mark !== '')
    .sort((a, b) => b[2].length - a[2].length)
    .map(([name, before, mark]) => `(?<${name}>${before}${quoted(mark)})`);
  return {
    opening: new RegExp(`(?:${alternatives.join('|')})(?<sign>[-+]?)`, 'g'),
    raw: new RegExp(`${space}raw${space}(?:-${blockEnd}${space}|${blockEnd})`, 'y'),
    rawEnd: new RegExp(`${quoted(syntax.blockStart)}([-+]?)${space}endraw${space}${trimmed(blockEnd)}`, 'g'),
    commentEnd: new RegExp(trimmed(quoted(syntax.commentEnd)), 'g'),
    blockEnd: new RegExp(trimmed(blockEnd), 'y'),
    variableEnd: new RegExp(`-${variableEnd}${space}|${variableEnd}`, 'y'),
  };
}

class Lexer {
  readonly tokens: Token[] = [];

  constructor(
    private readonly text: string,
    private index: number,
    private readonly syntax: Syntax,
  ) {}

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    const found = pattern.exec(this.text);
    if (found) this.index = pattern.lastIndex;
    return found;
  }

  private emit(type: Token['type'], start: number, value = '', literal: Scalar = null): void {
    const previousEnd = this.tokens.at(-1)?.end ?? start;
    this.tokens.push({ type, value, literal, start, end: this.index, lineno: start, previousEnd });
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
    if (text !== '') this.emit('data', start, this.newlines(text));
  }

  template(): void {
    const { syntax } = this;
    const rules = remembered(rulesBySyntax, Object.values(syntax).join('\0'), () => makeRules(syntax));
    for (;;) {
      const start = this.index;
      const opening = this.take(rules.opening);
      const { variable, comment, block, line, sign } = opening?.groups ?? {};
      this.data(start, opening?.index ?? this.text.length, sign, !variable);
      if (!opening) return;
      const unclosed = (closer: string): never => {
        const hint = `If ${opening[0]} is meant as text, put it between {% raw %} and {% endraw %}.`;
        return this.fail(`this ${opening[0]} has no ${closer}`, opening.index, opening.index + opening[0].length, hint);
      };
      if (variable) this.tag('variable', opening.index, rules.variableEnd) || unclosed(syntax.variableEnd);
      else if (comment) this.take(rules.commentEnd) ?? unclosed(syntax.commentEnd);
      else if (line) this.tag('block', opening.index, /\s*(?:\n|$)/y) || unclosed('end');
      else if (!block) this.take(/[^\n]*/y);
      else if (!this.take(rules.raw)) this.tag('block', opening.index, rules.blockEnd) || unclosed(syntax.blockEnd);
      else {
        const from = this.index;
        const closing = this.take(rules.rawEnd) ?? this.fail('this raw has no endraw', opening.index, from);
        this.data(from, closing.index, closing[1], true);
      }
    }
  }

  /** Whether the tag ended. Its end counts only outside brackets, so `{{ {'a': {'b': 1}} }}` is one tag. */
  tag(kind: 'block' | 'variable', start: number, closing: RegExp): boolean {
    this.emit(`${kind}-start`, start);
    const open: number[] = [];
    for (;;) {
      const at = this.index;
      if (open.length === 0 && this.take(closing)) {
        this.emit(`${kind}-end`, at);
        return true;
      }
      if (this.take(WHITE_SPACE)?.[0]) continue;
      const opener = open.at(-1);
      if (at >= this.text.length) {
        return opener === undefined ? false : this.fail(`this ${this.text[opener]} is never closed`, opener, opener);
      }
      if (this.operand(kind === 'variable' && this.syntax.literalBackslashes)) continue;
      const mark = this.take(OPERATOR)?.[0] ?? this.stray();
      if (mark in CLOSERS) open.push(at);
      else if (')]}'.includes(mark)) {
        const wanted = CLOSERS[this.text[open.pop() ?? -1] ?? ''];
        if (mark !== wanted) this.fail(`unexpected ${mark}${wanted ? `, where ${wanted} is due` : ''}`, at, at);
      }
      this.emit('operator', at, mark);
    }
  }

  private stray(): never {
    const [character = ''] = this.text.slice(this.index, this.index + 2);
    const message = `'"`.includes(character) ? 'this string is never closed' : `unexpected character '${character}'`;
    return this.fail(message, this.index, this.index);
  }

  private operand(literalBackslashes: boolean): boolean {
    const at = this.index;
    const first = this.text[at] as string;
    if (first === '"' || first === "'") {
      const body = this.take(STRING)?.[0].slice(1, -1) ?? this.stray();
      this.emit('literal', at, '', literalBackslashes ? this.newlines(body) : this.decoded(this.newlines(body), at));
    } else if (first >= '0' && first <= '9') {
      const float = this.take(FLOAT);
      const digits = (float ?? this.take(INTEGER) ?? this.stray())[0].replaceAll('_', '');
      this.emit('literal', at, '', float ? Number(digits) : BigInt(digits));
    } else {
      const name = this.take(NAME)?.[0];
      if (name === undefined) return false;
      const strange = /\W/.test(name) ? name.search(/\P{XID_Continue}/u) : -1;
      if (strange >= 0) {
        this.index = at + strange;
        if (strange === 0) this.stray();
      }
      this.emit('symbol', at, this.text.slice(at, this.index));
    }
    return true;
  }

  private decoded(body: string, at: number): string {
    try {
      return unescaped(body);
    } catch {
      return this.fail('this string has a malformed \\x, \\u or \\U', at, this.index, 'Write a backslash as two.');
    }
  }
}

/** `text` has Unix newlines. */
export function tokenizeTemplate(text: string, start: number, syntax: Syntax): Token[] {
  const dropsNewline = !syntax.keepTrailingNewline && text.endsWith('\n');
  const lexer = new Lexer(dropsNewline ? text.slice(0, -1) : text, start, syntax);
  lexer.template();
  return lexer.tokens;
}

/** The tokens that the expression would have between `{{` and `}}`. */
export function tokenizeExpression(text: string, syntax: Syntax): Token[] {
  const lexer = new Lexer(text, 0, syntax);
  lexer.tag('variable', 0, /$/y);
  return lexer.tokens;
}
