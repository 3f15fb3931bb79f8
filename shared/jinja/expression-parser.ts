import nunjucks, { type MixedExpression } from 'nunjucks/src/parser.js';
import type { Operator, Scalar } from '../values/value.ts';
import type { Token } from './lexer.ts';
import { JinjaSyntaxError } from './source.ts';
import type { Arguments, Comparison, Expression, Span } from './tree.ts';

const MAX_DEPTH = 200;
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>='];
/** Loosest first. Jinja reads all of them from the left, even `**`. */
const PRECEDENCE = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];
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
    const [left, right] = [neutral(node.left), neutral(node.right)];
    const operator = node.typename === 'And' ? 'and' : 'or';
    return { kind: 'binary', operator, left, right, start: left.start, end: right.end };
  }
  const operand = neutral(node.target);
  const span = { start: node.lineno, end: operand.end };
  if (node.typename === 'Not') return { kind: 'not', operand, ...span };
  return { kind: 'sign', sign: node.typename === 'Neg' ? '-' : '+', operand, ...span };
}

function describe({ type, value, literal }: Token): string {
  if (type === 'literal') return typeof literal === 'string' ? 'a string' : 'a number';
  return type.endsWith('-end') ? 'the end' : `'${value}'`;
}

/** nunjucks' parser, with Jinja's rule wherever the two grammars of expressions differ. */
export class ExpressionParser extends nunjucks.Parser {
  private depth = 0;

  constructor(private readonly all: readonly Token[]) {
    const remaining = all.values();
    super({ nextToken: () => remaining.next().value, tags: { VARIABLE_START: '' } });
  }

  /** A whole `{{ ... }}`. */
  bareExpression(): Expression {
    this.nextToken();
    const expression = this.parseExpression();
    this.advanceAfterVariableEnd();
    return expression;
  }

  /** The lexer ends every tag, so inside one there is always a next token. */
  protected peek(): Token {
    return this.peekToken() ?? (this.all.at(-1) as Token);
  }

  protected spanFrom({ start }: Span): Span {
    return { start, end: this.peekToken()?.previousEnd ?? start };
  }

  protected override fail(message: string): never {
    throw new JinjaSyntaxError(message, this.peek());
  }

  protected expected(what: string): never {
    const token = this.peek();
    const isNested = this.all.some(
      ({ value, start }, index) => value === '{' && this.all[index + 1]?.value === '{' && start < token.start,
    );
    const hint = isNested ? 'Inside an expression, name a variable without {{ }}.' : undefined;
    throw new JinjaSyntaxError(`expected ${what}, not ${describe(token)}`, token, hint);
  }

  protected sees(mark: string): boolean {
    const { type, value } = this.peek();
    return type === 'operator' && value === mark;
  }

  protected skipMark(mark: string): boolean {
    return this.skipValue('operator', mark);
  }

  protected expectMark(mark: string): void {
    if (!this.skipMark(mark)) this.expected(`'${mark}'`);
  }

  protected expectSymbol(name: string): void {
    if (!this.skipSymbol(name)) this.expected(`'${name}'`);
  }

  protected name(): string {
    const { value } = this.peek();
    return this.skip('symbol') ? value : this.expected('a name');
  }

  protected nested<T>(parse: () => T): T {
    if (++this.depth > MAX_DEPTH) this.fail(`this template is nested over the limit of ${MAX_DEPTH} levels`);
    const node = parse();
    this.depth--;
    return node;
  }

  /** Items up to a closing mark; a comma may follow the last. */
  protected separated<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.skipMark(closer)) {
      items.push(item());
      if (!this.sees(closer) && !this.skipMark(',')) this.expected(`',' or '${closer}'`);
    }
    return items;
  }

  protected override advanceAfterVariableEnd(): void {
    if (!this.skip('variable-end')) this.expected('the end of the expression');
  }

  protected override parseExpression(): Expression {
    return this.tuple(() => this.expression());
  }

  /** One item, or a tuple if there are commas. */
  protected tuple(item: () => Expression): Expression {
    const start = this.peek();
    const items = [item()];
    if (!this.sees(',')) return items[0] as Expression;
    while (this.skipMark(',') && !this.sees(')') && !this.peek().type.endsWith('-end')) items.push(item());
    return { kind: 'tuple', items, ...this.spanFrom(start) };
  }

  protected unconditional(): Expression {
    return neutral(this.parseOr());
  }

  protected expression(): Expression {
    const start = this.peek();
    let value = this.unconditional();
    while (this.skipSymbol('if')) {
      const test = this.unconditional();
      const otherwise = this.skipSymbol('else') ? this.nested(() => this.expression()) : undefined;
      value = { kind: 'conditional', test, value, otherwise, ...this.spanFrom(start) };
    }
    return value;
  }

  protected override parseNot(): MixedExpression {
    return this.nested(() => super.parseNot());
  }

  /** Jinja chains `in` with the other comparisons, and binds `is` as tightly as a filter. */
  protected override parseIn(): Expression {
    const start = this.peek();
    const first = this.arithmetic(0);
    const rest: [Comparison, Expression][] = [];
    for (let operator = this.comparison(); operator; operator = this.comparison()) {
      rest.push([operator, this.arithmetic(0)]);
    }
    return rest.length > 0 ? { kind: 'compare', first, rest, ...this.spanFrom(start) } : first;
  }

  private comparison(): Comparison | undefined {
    const { value } = this.peek();
    if (COMPARISONS.includes(value) ? this.skipMark(value) : this.skipSymbol('in')) return value as Comparison;
    if (!this.skipSymbol('not')) return undefined;
    this.expectSymbol('in');
    return 'not in';
  }

  private arithmetic(level: number): Expression {
    const marks = PRECEDENCE[level];
    if (!marks) return neutral(this.parseUnary());
    const start = this.peek();
    let left = this.arithmetic(level + 1);
    for (let mark = this.peek().value; marks.includes(mark) && this.skipMark(mark); mark = this.peek().value) {
      const right = this.arithmetic(level + 1);
      left = { kind: 'binary', operator: mark as Operator | '~', left, right, ...this.spanFrom(start) };
    }
    return left;
  }

  protected override parsePrimary(): Expression {
    const start = this.peek();
    let owner = this.atom();
    for (;;) {
      if (this.sees('(')) owner = this.call(owner);
      else if (this.skipMark('[')) owner = this.subscript(owner, start);
      else if (!this.skipMark('.')) return owner;
      else if (typeof this.peek().literal !== 'bigint') {
        owner = { kind: 'attribute', owner, name: this.name(), ...this.spanFrom(start) };
      } else owner = { kind: 'item', owner, key: this.atom(), ...this.spanFrom(start) };
    }
  }

  private atom(): Expression {
    const token = this.peek();
    if (this.skip('symbol')) {
      const value = CONSTANTS.get(token.value);
      const span = this.spanFrom(token);
      return value === undefined ? { kind: 'name', name: token.value, ...span } : { kind: 'constant', value, ...span };
    }
    if (this.skip('literal')) {
      let value = token.literal;
      while (typeof value === 'string' && typeof this.peek().literal === 'string') value += this.nextToken()?.literal;
      return { kind: 'constant', value, ...this.spanFrom(token) };
    }
    if (this.skipMark('[')) {
      return { kind: 'list', items: this.separated(']', () => this.expression()), ...this.spanFrom(token) };
    }
    if (this.skipMark('{')) {
      return { kind: 'dict', entries: this.separated('}', () => this.entry()), ...this.spanFrom(token) };
    }
    if (!this.skipMark('(')) this.expected('an expression');
    if (this.skipMark(')')) return { kind: 'tuple', items: [], ...this.spanFrom(token) };
    const inner = this.parseExpression();
    this.expectMark(')');
    return inner;
  }

  private entry(): [Expression, Expression] {
    const key = this.expression();
    this.expectMark(':');
    return [key, this.expression()];
  }

  private subscript(owner: Expression, start: Span): Expression {
    const key = this.sees(':') ? undefined : this.parseExpression();
    if (key && this.skipMark(']')) return { kind: 'item', owner, key, ...this.spanFrom(start) };
    const bounds = [key];
    while (bounds.length < 3 && this.skipMark(':')) {
      bounds.push(this.sees(':') || this.sees(']') ? undefined : this.expression());
    }
    this.expectMark(']');
    return { kind: 'slice', owner, bounds, ...this.spanFrom(start) };
  }

  private call(callee: Expression): Expression {
    return { kind: 'call', callee, args: this.arguments(), ...this.spanFrom(callee) };
  }

  private arguments(): Arguments {
    if (!this.skipMark('(')) return NO_ARGUMENTS;
    const positional: Expression[] = [];
    const keywords: [string, Expression][] = [];
    let spread: Expression | undefined;
    let spreadKeywords: Expression | undefined;
    this.separated(')', () => {
      if (spreadKeywords) this.fail('no argument may follow a ** argument');
      if (this.skipMark('**')) spreadKeywords = this.expression();
      else if (!spread && this.skipMark('*')) spread = this.expression();
      else {
        const value = this.expression();
        if (value.kind === 'name' && this.skipMark('=')) keywords.push([value.name, this.expression()]);
        else if (spread || keywords.length > 0) throw new JinjaSyntaxError('this argument needs a name', value);
        else positional.push(value);
      }
    });
    return { positional, keywords, spread, spreadKeywords };
  }

  private dottedName(): Span & { name: string } {
    const start = this.peek();
    let name = this.name();
    while (this.skipMark('.')) name += `.${this.name()}`;
    return { name, ...this.spanFrom(start) };
  }

  protected filter(input: Expression): Expression {
    return { kind: 'filter', ...this.dottedName(), input, args: this.arguments() };
  }

  private test(input: Expression): Expression {
    const negated = this.skipSymbol('not');
    const name = this.dottedName();
    const { type, value } = this.peek();
    const isBare = type === 'symbol' ? !['else', 'or', 'and'].includes(value) : type === 'literal';
    const takesOne = isBare || this.sees('[') || this.sees('{');
    const args = takesOne ? { positional: [this.parsePrimary()], keywords: [] } : this.arguments();
    const operand: Expression = { kind: 'test', ...name, input, args };
    return negated ? { kind: 'not', operand, ...this.spanFrom(input) } : operand;
  }

  protected override parseFilter(input: MixedExpression): Expression {
    let value = neutral(input);
    for (;;) {
      if (this.skipMark('|')) value = this.filter(value);
      else if (this.skipSymbol('is')) value = this.test(value);
      else if (this.sees('(')) value = this.call(value);
      else return value;
    }
  }
}
