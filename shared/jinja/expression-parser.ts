import nunjucks, { type MixedExpression } from 'nunjucks/src/parser.js';
import type { Operator, Scalar } from '../values/value.ts';
import type { Lexer, Token } from './lexer.ts';
import { isMutation } from './mutation.ts';
import { JinjaSyntaxError } from './source.ts';
import type { Arguments, Comparison, Expression, Node } from './tree.ts';

const MAX_DEPTH = 200;
const COMPARISONS: ReadonlySet<string> = new Set(['==', '!=', '<', '<=', '>', '>=', 'in', 'not']);
/** The higher binds tighter. Jinja reads all of them from the left, even `**`. */
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  Object.entries({ '+': 1, '-': 1, '~': 2, '*': 3, '/': 3, '//': 3, '%': 3, '**': 4 }),
);
const CONSTANTS: ReadonlyMap<string, Scalar> = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const NO_ARGUMENTS: Arguments = { positional: [], keywords: [] };

function neutral(node: MixedExpression): Expression {
  if ('kind' in node) return node;
  if ('left' in node) {
    const left = neutral(node.left);
    const right = neutral(node.right);
    const operator = node.typename === 'And' ? 'and' : 'or';
    return { kind: 'binary', operator, left, right, start: left.start, end: right.end };
  }
  const operand = neutral(node.target);
  if (node.typename === 'Not') return { kind: 'not', operand, start: node.lineno, end: operand.end };
  return { kind: 'sign', sign: node.typename === 'Neg' ? '-' : '+', operand, start: node.lineno, end: operand.end };
}

function describe({ type, value, literal }: Token): string {
  if (type === 'literal') return typeof literal === 'string' ? 'a string' : 'a number';
  return type.endsWith('end') ? 'the end' : `'${value}'`;
}

/** nunjucks' parser, with Jinja's rule wherever the two grammars of expressions differ. */
export class ExpressionParser extends nunjucks.Parser {
  private readonly lexer: Lexer;
  private batch: readonly Token[];
  /** Whether what has been read may change a list or dict. */
  mutates = false;
  /** The names that the innermost macro has read so far. */
  protected namesRead: Set<string> | undefined;
  /** The next to be read. Inside a tag, its value alone tells an operator or a name. */
  protected token: Token;
  /** Where the last one that was read ends. */
  protected end = 0;
  private index = 0;
  private depth = 0;

  constructor(lexer: Lexer, batch: readonly Token[] = lexer.next()) {
    super({ tags: { VARIABLE_START: '' } });
    this.lexer = lexer;
    this.batch = batch;
    this.token = batch[0] as Token;
  }

  /** A whole `{{ ... }}`. */
  bareExpression(): Expression {
    this.nextToken();
    const expression = this.parseExpression();
    this.advanceAfterVariableEnd();
    return expression;
  }

  protected override nextToken(): Token | undefined {
    const { token } = this;
    if (token.type === 'end') return undefined;
    if (++this.index === this.batch.length) {
      this.batch = this.lexer.next();
      this.index = 0;
    }
    this.token = this.batch[this.index] as Token;
    this.end = token.end;
    return token;
  }

  protected override peekToken(): Token | undefined {
    return this.token.type === 'end' ? undefined : this.token;
  }

  protected override skip(type: Token['type']): boolean {
    return this.token.type === type && this.nextToken() !== undefined;
  }

  protected override skipValue(_type: Token['type'], value: string): boolean {
    return this.token.value === value && this.nextToken() !== undefined;
  }

  /** An operator too. */
  protected override skipSymbol(value: string): boolean {
    return this.token.value === value && this.nextToken() !== undefined;
  }

  protected override fail(message: string): never {
    throw new JinjaSyntaxError(message, this.token);
  }

  protected expected(what: string): never {
    const { token, batch } = this;
    const isNested = batch
      .slice(0, this.index)
      .some(({ type, value }, index) => type === 'operator' && value === '{' && batch[index + 1]?.value === '{');
    const hint = isNested ? 'Inside an expression, name a variable without {{ }}.' : undefined;
    throw new JinjaSyntaxError(`expected ${what}, not ${describe(token)}`, token, hint);
  }

  protected sees(value: string): boolean {
    return this.token.value === value;
  }

  protected expectSymbol(value: string): void {
    if (!this.skipSymbol(value)) this.expected(`'${value}'`);
  }

  protected name(): string {
    const { value } = this.token;
    return this.skip('symbol') ? value : this.expected('a name');
  }

  /** Counts a level of nesting, until `leave`. */
  protected enter(): void {
    if (++this.depth > MAX_DEPTH) this.fail(`this template is nested over the limit of ${MAX_DEPTH} levels`);
  }

  protected leave<T>(node: T): T {
    this.depth--;
    return node;
  }

  /** Items up to a closing mark; a comma may follow the last. */
  protected separated<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.skipSymbol(closer)) {
      items.push(item());
      if (!this.sees(closer) && !this.skipSymbol(',')) this.expected(`',' or '${closer}'`);
    }
    return items;
  }

  protected override advanceAfterVariableEnd(): void {
    if (!this.skip('variable-end')) this.expected('the end of the expression');
  }

  protected override parseExpression(): Expression {
    return this.tuple(this.expression);
  }

  /** One item, or a tuple if there are commas. */
  protected tuple(item: (this: this) => Expression): Expression {
    const { start } = this.token;
    const first = item.call(this);
    if (this.token.value !== ',') return first;
    const items = [first];
    while (this.skipSymbol(',') && !this.sees(')') && !this.token.type.endsWith('-end')) items.push(item.call(this));
    return { kind: 'tuple', items, start, end: this.end };
  }

  protected unconditional(): Expression {
    return neutral(this.parseOr());
  }

  protected expression(): Expression {
    const { start } = this.token;
    let value = neutral(this.parseOr());
    while (this.skipSymbol('if')) {
      const test = this.unconditional();
      this.enter();
      const otherwise = this.leave(this.skipSymbol('else') ? this.expression() : undefined);
      value = { kind: 'conditional', test, value, otherwise, start, end: this.end };
    }
    return value;
  }

  protected override parseNot(): MixedExpression {
    this.enter();
    return this.leave(super.parseNot());
  }

  /** Jinja chains `in` with the other comparisons, and binds `is` as tightly as a filter. */
  protected override parseIn(): Expression {
    const { start } = this.token;
    const first = this.arithmetic(0);
    if (!COMPARISONS.has(this.token.value)) return first;
    const rest: [Comparison, Expression][] = [];
    for (let { value } = this.token; COMPARISONS.has(value); { value } = this.token) {
      this.nextToken();
      if (value === 'not') this.expectSymbol('in');
      rest.push([value === 'not' ? 'not in' : (value as Comparison), this.arithmetic(0)]);
    }
    return { kind: 'compare', first, rest, start, end: this.end };
  }

  /** Takes the operators that bind tighter than `looser`. */
  private arithmetic(looser: number): Expression {
    const { start } = this.token;
    let left = this.parseUnary() as Expression;
    for (;;) {
      const operator = this.token.value as Operator | '~';
      const level = PRECEDENCE.get(operator) ?? 0;
      if (level <= looser) return left;
      this.nextToken();
      left = { kind: 'binary', operator, left, right: this.arithmetic(level), start, end: this.end };
    }
  }

  protected override parsePrimary(): Expression {
    const { start } = this.token;
    let owner = this.atom();
    for (;;) {
      const { value } = this.token;
      if (value === '(') owner = this.call(owner);
      else if (value === '[') owner = this.subscript(owner, start);
      else if (value === '.') owner = this.dotted(owner, start);
      else return owner;
    }
  }

  private atom(): Expression {
    const { type, value: name, literal, start } = this.token;
    if (type === 'symbol') {
      this.nextToken();
      const value = CONSTANTS.get(name);
      if (value !== undefined) return { kind: 'constant', value, start, end: this.end };
      if (this.token.value !== '=') this.namesRead?.add(name);
      return { kind: 'name', name, start, end: this.end };
    }
    if (type === 'literal') {
      this.nextToken();
      let value = literal;
      while (typeof value === 'string' && typeof this.token.literal === 'string') value += this.nextToken()?.literal;
      return { kind: 'constant', value, start, end: this.end };
    }
    if (this.skipSymbol('[')) {
      return { kind: 'list', items: this.separated(']', () => this.expression()), start, end: this.end };
    }
    if (this.skipSymbol('{')) {
      return { kind: 'dict', entries: this.separated('}', () => this.entry()), start, end: this.end };
    }
    if (!this.skipSymbol('(')) this.expected('an expression');
    if (this.skipSymbol(')')) return { kind: 'tuple', items: [], start, end: this.end };
    const inner = this.parseExpression();
    this.expectSymbol(')');
    return inner;
  }

  private entry(): [Expression, Expression] {
    const key = this.expression();
    this.expectSymbol(':');
    return [key, this.expression()];
  }

  private dotted(owner: Expression, start: number): Expression {
    this.nextToken();
    return typeof this.token.literal === 'bigint'
      ? { kind: 'item', owner, key: this.atom(), start, end: this.end }
      : { kind: 'attribute', owner, name: this.name(), start, end: this.end };
  }

  private subscript(owner: Expression, start: number): Expression {
    this.nextToken();
    const key = this.sees(':') ? undefined : this.parseExpression();
    if (key && this.skipSymbol(']')) return { kind: 'item', owner, key, start, end: this.end };
    const bounds = [key];
    while (bounds.length < 3 && this.skipSymbol(':')) {
      bounds.push(this.sees(':') || this.sees(']') ? undefined : this.expression());
    }
    this.expectSymbol(']');
    return { kind: 'slice', owner, bounds, start, end: this.end };
  }

  protected noted<T extends Node>(node: T): T {
    this.mutates ||= isMutation(node);
    return node;
  }

  private call(callee: Expression): Expression {
    return this.noted({ kind: 'call', callee, args: this.arguments(), start: callee.start, end: this.end });
  }

  private arguments(): Arguments {
    if (!this.skipSymbol('(')) return NO_ARGUMENTS;
    const positional: Expression[] = [];
    const keywords: [string, Expression][] = [];
    let spread: Expression | undefined;
    let spreadKeywords: Expression | undefined;
    this.separated(')', () => {
      if (spreadKeywords) this.fail('no argument may follow a ** argument');
      if (this.skipSymbol('**')) spreadKeywords = this.expression();
      else if (!spread && this.skipSymbol('*')) spread = this.expression();
      else {
        const value = this.expression();
        if (value.kind === 'name' && this.skipSymbol('=')) keywords.push([value.name, this.expression()]);
        else if (spread || keywords.length > 0) throw new JinjaSyntaxError('this argument needs a name', value);
        else positional.push(value);
      }
    });
    return { positional, keywords, spread, spreadKeywords };
  }

  private dottedName(): string {
    let name = this.name();
    while (this.skipSymbol('.')) name += `.${this.name()}`;
    return name;
  }

  protected filter(input: Expression): Expression {
    const { start } = this.token;
    const name = this.dottedName();
    const { end } = this;
    return { kind: 'filter', name, input, args: this.arguments(), start, end };
  }

  private test(input: Expression): Expression {
    const negated = this.skipSymbol('not');
    const { start } = this.token;
    const name = this.dottedName();
    const { end } = this;
    const { type, value } = this.token;
    const isBare = type === 'symbol' ? value !== 'else' && value !== 'or' && value !== 'and' : type === 'literal';
    const takesOne = isBare || value === '[' || value === '{';
    const args = takesOne ? { positional: [this.parsePrimary()], keywords: [] } : this.arguments();
    const operand: Expression = { kind: 'test', name, input, args, start, end };
    return negated ? { kind: 'not', operand, start: input.start, end: this.end } : operand;
  }

  protected override parseFilter(input: MixedExpression): Expression {
    let value = neutral(input);
    for (;;) {
      if (this.skipSymbol('|')) value = this.filter(value);
      else if (this.skipSymbol('is')) value = this.test(value);
      else if (this.token.value === '(') value = this.call(value);
      else return value;
    }
  }
}
