import type { MixedStatement } from 'nunjucks/src/parser.js';
import { didYouMean } from '../text/nearest.ts';
import { ExpressionParser } from './expression-parser.ts';
import type { Token } from './lexer.ts';
import { JinjaSyntaxError } from './source.ts';
import type { Body, Expression, Parameter, Span, Statement, Target } from './tree.ts';

function neutral(node: MixedStatement | null): Statement[] {
  if (node === null) return [];
  if ('kind' in node) return [node];
  if ('children' in node) {
    if (node.typename === 'NodeList') return (node.children as MixedStatement[]).flatMap(neutral);
    const [value] = node.children as [Expression | MixedStatement];
    return 'kind' in value ? [output(value as Expression)] : neutral(value);
  }
  const span = { start: node.lineno, end: node.lineno };
  if (node.typename === 'TemplateData') return [{ kind: 'text', text: node.value, ...span }];
  if (node.typename === 'Extends') return [{ kind: 'extends', file: node.template, ...span }];
  return [{ kind: 'if', test: node.cond, body: neutral(node.body), otherwise: neutral(node.else_), ...span }];
}

function output(value: Expression): Statement {
  return { kind: 'output', value, start: value.start, end: value.end };
}

type Rule = (parser: TemplateParser, tag: Token) => MixedStatement;

/** Jinja's statements. `macro`, `call`, `filter` and `print` become assignments and outputs of expressions. */
export class TemplateParser extends ExpressionParser {
  private static readonly rules: ReadonlyMap<string, Rule> = new Map<string, Rule>([
    ['for', (parser, tag) => parser.for(tag)],
    ['set', (parser, tag) => parser.set(tag)],
    ['with', (parser, tag) => parser.with(tag)],
    ['autoescape', (parser, tag) => parser.autoescape(tag)],
    ['macro', (parser, tag) => parser.macro(tag)],
    ['call', (parser, tag) => parser.callBlock(tag)],
    ['filter', (parser, tag) => output(parser.captured(tag, true))],
    ['print', (parser) => parser.print()],
    ['include', (parser, tag) => parser.include(tag)],
    ['import', (parser, tag) => parser.import(tag)],
    ['from', (parser, tag) => parser.from(tag)],
    ['block', (parser, tag) => parser.block(tag)],
    ['do', (parser, tag) => parser.do(tag)],
    ['break', (parser, tag) => parser.jump('break', tag)],
    ['continue', (parser, tag) => parser.jump('continue', tag)],
  ]);

  private readonly open: Token[] = [];
  private readonly blockNames = new Set<string>();

  template(): Body {
    return neutral(this.parse());
  }

  protected override advanceAfterBlockEnd(name?: string): void {
    if (name === undefined) this.nextToken();
    this.skipMark(':');
    if (!this.skip('block-end')) this.expected('the end of the tag');
  }

  protected override parseUntilBlocks(...names: string[]): MixedStatement {
    const body = super.parseUntilBlocks(...names.filter((name) => name !== 'elseif'));
    const tag = this.open.at(-1) as Token;
    if (!this.peekToken()) throw new JinjaSyntaxError(`this ${tag.value} has no end${tag.value}`, tag);
    return body;
  }

  protected override parseStatement(): MixedStatement | null {
    const tag = this.peek();
    if (tag.type !== 'symbol') this.expected('the name of a tag');
    if (this.breakOnBlocks?.includes(tag.value)) return null;
    this.open.push(tag);
    const statement = this.nested(() => {
      if (tag.value === 'if') return this.parseIf();
      if (tag.value === 'extends') return this.parseExtends();
      const rule = TemplateParser.rules.get(tag.value) ?? this.unknown(tag);
      this.nextToken();
      return rule(this, tag);
    });
    this.open.pop();
    return statement;
  }

  private unknown(tag: Token): never {
    const due = this.breakOnBlocks ?? [];
    const inner = this.open.at(-2)?.value;
    const hint =
      didYouMean(tag.value, [...due, 'if', 'extends', 'raw', ...TemplateParser.rules.keys()]) ??
      (inner && `The innermost open block needs end${inner}.`);
    const message = /^(end|else$|elif$)/.test(tag.value) ? `unexpected ${tag.value}` : `unknown tag '${tag.value}'`;
    throw new JinjaSyntaxError(message, tag, hint);
  }

  /** From the end of an opening tag through its closing tag. */
  private body(tag: Token): Body {
    this.advanceAfterBlockEnd(tag.value);
    const body = neutral(this.parseUntilBlocks(`end${tag.value}`));
    this.advanceAfterBlockEnd();
    return body;
  }

  private variable(): Target {
    const start = this.peek();
    if (this.skipMark('(')) {
      const target = this.nested(() => this.target());
      this.expectMark(')');
      return target;
    }
    if (/^([tT]rue|[fF]alse|[nN]one)$/.test(start.value)) this.fail(`${start.value} cannot be assigned to`);
    const name = this.name();
    const member = this.open.at(-1)?.value === 'set' && this.skipMark('.') ? { member: this.name() } : {};
    return { kind: 'variable', name, ...member, ...this.spanFrom(start) };
  }

  private target(): Target {
    const first = this.variable();
    if (!this.sees(',')) return first;
    const targets = [first];
    while (this.skipMark(',') && !this.sees(')')) targets.push(this.variable());
    return { kind: 'unpacking', targets, ...this.spanFrom(first) };
  }

  private for(tag: Token): Statement {
    const target = this.target();
    this.expectSymbol('in');
    const items = this.tuple(() => this.unconditional());
    const test = this.skipSymbol('if') ? this.expression() : undefined;
    const recursive = this.skipSymbol('recursive');
    const span = this.spanFrom(tag);
    this.advanceAfterBlockEnd('for');
    const body = neutral(this.parseUntilBlocks('endfor', 'else'));
    const hasElse = this.skipSymbol('else');
    if (!hasElse) this.advanceAfterBlockEnd();
    return { kind: 'for', target, items, test, recursive, body, otherwise: hasElse ? this.body(tag) : [], ...span };
  }

  /** The body, through the filters that its opening tag names. */
  private captured(tag: Token, startsWithFilter: boolean): Expression {
    const capture = { kind: 'capture' as const, body: [] as Body, ...this.spanFrom(tag) };
    let value: Expression = startsWithFilter ? this.filter(capture) : capture;
    while (this.skipMark('|')) value = this.filter(value);
    capture.body = this.body(tag);
    return value;
  }

  private set(tag: Token): Statement {
    const target = this.target();
    const span = this.spanFrom(tag);
    if (!this.skipMark('=')) return { kind: 'set', target, value: this.captured(tag, false), ...span };
    const value = this.parseExpression();
    this.advanceAfterBlockEnd('set');
    return { kind: 'set', target, value, ...span };
  }

  private with(tag: Token): Statement {
    const bindings: [Target, Expression][] = [];
    while (this.peek().type !== 'block-end') {
      if (bindings.length > 0) this.expectMark(',');
      const target = this.target();
      this.expectMark('=');
      bindings.push([target, this.expression()]);
    }
    return { kind: 'with', bindings, ...this.spanFrom(tag), body: this.body(tag) };
  }

  /** Ansible escapes nothing even inside one, so only its scope is left. */
  private autoescape(tag: Token): Statement {
    this.expression();
    return { kind: 'with', bindings: [], ...this.spanFrom(tag), body: this.body(tag) };
  }

  private parameters(): Parameter[] {
    this.expectMark('(');
    let needsDefault = false;
    return this.separated(')', () => {
      const name = this.name();
      if (needsDefault && !this.sees('=')) this.fail(`${name} needs a default, as the parameter before it has one`);
      needsDefault = this.skipMark('=');
      return { name, fallback: needsDefault ? this.expression() : undefined };
    });
  }

  private macro(tag: Token): Statement {
    const name = this.name();
    const span = this.spanFrom(tag);
    const value: Expression = { kind: 'macro', name, parameters: this.parameters(), body: this.body(tag), ...span };
    return { kind: 'set', target: { kind: 'variable', name, ...span }, value, ...span };
  }

  private callBlock(tag: Token): Statement {
    const parameters = this.sees('(') ? this.parameters() : [];
    const call = this.expression();
    if (call.kind !== 'call') throw new JinjaSyntaxError('expected a call, such as name()', call);
    const caller: Expression = {
      kind: 'macro',
      name: 'caller',
      parameters,
      ...this.spanFrom(tag),
      body: this.body(tag),
    };
    return output({ ...call, args: { ...call.args, keywords: [...call.args.keywords, ['caller', caller]] } });
  }

  private do(tag: Token): Statement {
    const value = this.tuple(() => this.expression());
    const span = this.spanFrom(tag);
    this.advanceAfterBlockEnd(tag.value);
    return { kind: 'do', value, ...span };
  }

  private jump(kind: 'break' | 'continue', tag: Token): Statement {
    const owner = this.open.findLast(({ value }) => /^(for|macro|call|block)$/.test(value));
    if (owner?.value !== 'for') throw new JinjaSyntaxError(`this ${kind} is outside a loop`, tag);
    const span = this.spanFrom(tag);
    this.advanceAfterBlockEnd(kind);
    return { kind, ...span };
  }

  private print(): MixedStatement {
    const children: Statement[] = [];
    while (!this.skip('block-end')) {
      if (children.length > 0) this.expectMark(',');
      children.push(output(this.expression()));
    }
    return { typename: 'NodeList', children };
  }

  private ending(tag: Token, byDefault: boolean): Span & { withContext: boolean } {
    const ending = { withContext: this.parseWithContext() ?? byDefault, ...this.spanFrom(tag) };
    this.advanceAfterBlockEnd(tag.value);
    return ending;
  }

  private include(tag: Token): Statement {
    const file = this.expression();
    const ignoreMissing = this.skipSymbol('ignore');
    if (ignoreMissing) this.expectSymbol('missing');
    return { kind: 'include', file, ignoreMissing, ...this.ending(tag, true) };
  }

  private import(tag: Token): Statement {
    const file = this.expression();
    this.expectSymbol('as');
    return { kind: 'import', file, alias: this.name(), ...this.ending(tag, false) };
  }

  private from(tag: Token): Statement {
    const file = this.expression();
    this.expectSymbol('import');
    const names: [string, string][] = [];
    do {
      if (names.length > 0 && /^with(out)?$/.test(this.peek().value)) break;
      if (this.peek().value.startsWith('_')) this.fail('a name that starts with _ cannot be imported');
      const name = this.name();
      names.push([name, this.skipSymbol('as') ? this.name() : name]);
    } while (this.skipMark(','));
    return { kind: 'from', file, names, ...this.ending(tag, false) };
  }

  private block(tag: Token): Statement {
    if (this.blockNames.has(this.peek().value)) this.fail(`there is already a block named ${this.peek().value}`);
    const name = this.name();
    this.blockNames.add(name);
    const [scoped, required] = [this.skipSymbol('scoped'), this.skipSymbol('required')];
    const span = this.spanFrom(tag);
    this.advanceAfterBlockEnd('block');
    const body = neutral(this.parseUntilBlocks('endblock'));
    this.nextToken();
    this.skipSymbol(name);
    this.advanceAfterBlockEnd('endblock');
    return { kind: 'block', name, scoped, required, body, ...span };
  }
}
