import type { MixedStatement } from 'nunjucks/src/parser.js';
import { didYouMean } from '../text/nearest.ts';
import { ExpressionParser } from './expression-parser.ts';
import type { Token } from './lexer.ts';
import { FILE_USES } from './mutation.ts';
import { JinjaSyntaxError } from './source.ts';
import type { Body, Expression, NodeOf, Parameter, Span, Statement, Target } from './tree.ts';

/** nunjucks takes it for `elif`. */
const NOT_JINJA = 'elseif';
const MACRO_EXTRAS = ['varargs', 'kwargs', 'caller'];

/** Adds a node's statements to a body. */
function neutral(node: MixedStatement | null, body: Statement[] = []): Statement[] {
  if (node === null) return body;
  if ('kind' in node) body.push(node);
  else if ('children' in node) {
    const { typename, children } = node;
    for (const child of children) {
      if (typename === 'Output' && 'kind' in child) body.push(output(child as Expression));
      else neutral(child as MixedStatement, body);
    }
  } else {
    const { lineno: start } = node;
    if ('value' in node) body.push({ kind: 'text', text: node.value, start, end: start });
    else if ('template' in node) body.push({ kind: 'extends', file: node.template, start, end: start });
    else {
      body.push({
        kind: 'if',
        test: node.cond,
        body: neutral(node.body),
        otherwise: neutral(node.else_),
        start,
        end: start,
      });
    }
  }
  return body;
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
  /** Every `{% block %}` that has been read, however deep. */
  readonly blocks: NodeOf<'block'>[] = [];

  template(): Body {
    return neutral(this.parse());
  }

  private spanFrom({ start }: Span): Span {
    return { start, end: this.end };
  }

  protected override advanceAfterBlockEnd(name?: string): void {
    if (name === undefined) this.nextToken();
    this.skipSymbol(':');
    if (!this.skip('block-end')) this.expected('the end of the tag');
  }

  protected override parseUntilBlocks(...names: string[]): MixedStatement {
    const body = super.parseUntilBlocks(...names);
    if (this.token.type !== 'end') return body;
    const tag = this.open.at(-1) as Token;
    throw new JinjaSyntaxError(`this ${tag.value} has no end${tag.value}`, tag);
  }

  protected override parseStatement(): MixedStatement | null {
    const tag = this.token;
    if (tag.type !== 'symbol') this.expected('the name of a tag');
    if (tag.value !== NOT_JINJA && this.breakOnBlocks?.includes(tag.value)) return null;
    this.open.push(tag);
    this.enter();
    const statement = this.leave(this.statement(tag));
    this.open.pop();
    return statement;
  }

  private statement(tag: Token): MixedStatement {
    if (tag.value === 'if') return this.parseIf();
    // Another file may do anything.
    this.mutates ||= FILE_USES.has(tag.value);
    if (tag.value === 'extends') return this.parseExtends();
    const rule = TemplateParser.rules.get(tag.value) ?? this.unknown(tag);
    this.nextToken();
    return rule(this, tag);
  }

  private unknown(tag: Token): never {
    const due = this.breakOnBlocks?.filter((name) => name !== NOT_JINJA) ?? [];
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
    const start = this.token;
    if (this.skipSymbol('(')) {
      this.enter();
      const target = this.leave(this.target());
      this.expectSymbol(')');
      return target;
    }
    if (/^([tT]rue|[fF]alse|[nN]one)$/.test(start.value)) this.fail(`${start.value} cannot be assigned to`);
    const name = this.name();
    const member = this.open.at(-1)?.value === 'set' && this.skipSymbol('.') ? { member: this.name() } : {};
    return this.noted({ kind: 'variable', name, ...member, ...this.spanFrom(start) });
  }

  private target(): Target {
    const first = this.variable();
    if (!this.sees(',')) return first;
    const targets = [first];
    while (this.skipSymbol(',') && !this.sees(')')) targets.push(this.variable());
    return { kind: 'unpacking', targets, ...this.spanFrom(first) };
  }

  private for(tag: Token): Statement {
    const target = this.target();
    this.expectSymbol('in');
    const items = this.tuple(this.unconditional);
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
    while (this.skipSymbol('|')) value = this.filter(value);
    capture.body = this.body(tag);
    return value;
  }

  private set(tag: Token): Statement {
    const target = this.target();
    const span = this.spanFrom(tag);
    if (!this.skipSymbol('=')) return { kind: 'set', target, value: this.captured(tag, false), ...span };
    const value = this.parseExpression();
    this.advanceAfterBlockEnd('set');
    return { kind: 'set', target, value, ...span };
  }

  private with(tag: Token): Statement {
    const bindings: [Target, Expression][] = [];
    while (this.token.type !== 'block-end') {
      if (bindings.length > 0) this.expectSymbol(',');
      const target = this.target();
      this.expectSymbol('=');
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
    this.expectSymbol('(');
    let needsDefault = false;
    return this.separated(')', () => {
      const name = this.name();
      if (needsDefault && !this.sees('=')) this.fail(`${name} needs a default, as the parameter before it has one`);
      needsDefault = this.skipSymbol('=');
      return { name, fallback: needsDefault ? this.expression() : undefined };
    });
  }

  /** From the end of the opening tag. */
  private function(tag: Token, name: string, parameters: readonly Parameter[], span: Span): Expression {
    const outer = this.namesRead;
    const read = new Set<string>();
    this.namesRead = read;
    const body = this.body(tag);
    const extras = MACRO_EXTRAS.filter((extra) => read.has(extra));
    this.namesRead = outer;
    for (const extra of extras) outer?.add(extra);
    return { kind: 'macro', name, parameters, extras, body, ...span };
  }

  private macro(tag: Token): Statement {
    const name = this.name();
    const span = this.spanFrom(tag);
    const value = this.function(tag, name, this.parameters(), span);
    return { kind: 'set', target: this.noted({ kind: 'variable', name, ...span }), value, ...span };
  }

  private callBlock(tag: Token): Statement {
    const parameters = this.sees('(') ? this.parameters() : [];
    const call = this.expression();
    if (call.kind !== 'call') throw new JinjaSyntaxError('expected a call, such as name()', call);
    const caller = this.function(tag, 'caller', parameters, this.spanFrom(tag));
    return output({ ...call, args: { ...call.args, keywords: [...call.args.keywords, ['caller', caller]] } });
  }

  private do(tag: Token): Statement {
    const value = this.parseExpression();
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
      if (children.length > 0) this.expectSymbol(',');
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
      if (names.length > 0 && /^with(out)?$/.test(this.token.value)) break;
      if (this.token.value.startsWith('_')) this.fail('a name that starts with _ cannot be imported');
      const name = this.name();
      names.push([name, this.skipSymbol('as') ? this.name() : name]);
    } while (this.skipSymbol(','));
    return { kind: 'from', file, names, ...this.ending(tag, false) };
  }

  private block(tag: Token): Statement {
    if (this.blockNames.has(this.token.value)) this.fail(`there is already a block named ${this.token.value}`);
    const name = this.name();
    this.blockNames.add(name);
    const [scoped, required] = [this.skipSymbol('scoped'), this.skipSymbol('required')];
    const span = this.spanFrom(tag);
    this.advanceAfterBlockEnd('block');
    const body = neutral(this.parseUntilBlocks('endblock'));
    this.nextToken();
    this.skipSymbol(name);
    this.advanceAfterBlockEnd('endblock');
    const block = { kind: 'block' as const, name, scoped, required, body, ...span };
    this.blocks.push(block);
    return block;
  }
}
