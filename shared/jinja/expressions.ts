import { operate, signed } from '../python/arithmetic.ts';
import { expectKey, keyIn } from '../python/compare.ts';
import { str } from '../python/repr.ts';
import { iterate, slice } from '../python/sequences.ts';
import { NO_KEYWORDS, PyFunction } from '../python/signature.ts';
import { expectDict, isList, Range, truthy, typeName } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Plugin } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import { Failed, orUndefined, readable, UndefinedError, WithheldError } from '../values/absence.ts';
import { isSettled, markSettled, settle } from '../values/settled.ts';
import { authored, type Dict, PyObject, type Raw, tuple, Undefined, type Value } from '../values/value.ts';
import { COMPARISONS } from './comparisons.ts';
import { BLANK } from './finalize.ts';
import { LOOKUP_FUNCTIONS } from './globals.ts';
import { findAttribute, findItem } from './members.ts';
import { missingMember } from './missing.ts';
import { mayMutate } from './mutation.ts';
import { readName } from './names.ts';
import { Macro } from './objects.ts';
import { applyPlugin, catalogueOf, findPlugin, firstUndefined, type Site } from './plugins.ts';
import type { Scope } from './scope.ts';
import { compileCapture, compileMacro } from './statements.ts';
import { asWritten } from './stored.ts';
import type { Arguments, Expression, NodeOf } from './tree.ts';

export type Evaluate = (scope: Scope) => Value;

const HOLDABLE: ReadonlySet<Expression['kind']> = new Set(['name', 'attribute', 'item', 'call', 'filter', 'test']);

class PluginSite implements Site {
  readonly templar: Templar;

  constructor(
    private readonly scope: Scope,
    private readonly node: NodeOf<'filter' | 'test'>,
  ) {
    this.templar = scope.unit.rendering.templar;
  }

  get at(): Position | undefined {
    return this.scope.position(this.node);
  }

  get written(): Raw | undefined {
    return asWritten(this.scope, this.node.input);
  }
}

/** `big + [item]` stays known to be plain, so that growing a list in a loop never walks it. */
function add(scope: Scope, a: Value, b: Value): Value {
  const sum = operate('+', a, b);
  if (!isList(sum) || !isList(a) || !isList(b) || scope.unit.rendering.mutates) return sum;
  return (isSettled(a) || isSettled(b)) && settle(a) && settle(b) ? markSettled(sum) : sum;
}

/** Ansible makes a list of a range that a filter or function gives. */
function returned(scope: Scope, result: Value): Value {
  return scope.unit.rendering.passed(result instanceof Range ? [...result] : result);
}

/** Turns expressions into closures. */
class ExpressionCompiler {
  /** Ansible still renders `{{ }}` inside the strings of a conditional and of a lookup's arguments. */
  constructor(private readonly embedsTemplates = false) {}

  compile(node: Expression): Evaluate {
    const evaluate = this.unplaced(node);
    if (node.kind === 'constant') return evaluate;
    return (scope) => {
      try {
        return evaluate(scope);
      } catch (error) {
        throw scope.blame(error, node);
      }
    };
  }

  /** For a value that may never be used, as in `ternary(a | from_json, b)`: a failure there fails only what reads it. */
  held(node: Expression): Evaluate {
    const evaluate = this.compile(node);
    if (!HOLDABLE.has(node.kind) || mayMutate(node)) return evaluate;
    return (scope) => {
      try {
        return evaluate(scope);
      } catch (error) {
        const isRefusal = error instanceof Unsupported || error instanceof WithheldError;
        const isFatal = error instanceof UndefinedError || (isRefusal && node.kind !== 'name');
        if (isFatal || !(error instanceof TowlineError)) throw error;
        return new Failed(error);
      }
    };
  }

  private unplaced(node: Expression): Evaluate {
    switch (node.kind) {
      case 'constant':
        return this.constant(node);
      case 'name':
        return (scope) => readName(scope, node);
      case 'list':
      case 'tuple': {
        const items = node.items.map((item) => this.held(item));
        const list = (scope: Scope): Value[] => items.map((item) => item(scope));
        return node.kind === 'list' ? list : (scope) => tuple(list(scope));
      }
      case 'dict':
        return this.dict(node);
      case 'attribute':
        return this.member(
          node,
          () => node.name,
          (owner) => findAttribute(owner, node.name),
        );
      case 'item':
        return this.member(node, this.compile(node.key), findItem);
      case 'slice':
        return this.slice(node);
      case 'call':
        return this.call(node);
      case 'filter':
      case 'test':
        return this.plugin(node);
      case 'not': {
        const operand = this.compile(node.operand);
        return (scope) => !truthy(operand(scope));
      }
      case 'sign': {
        const operand = this.compile(node.operand);
        return (scope) => signed(node.sign, operand(scope));
      }
      case 'binary':
        return this.binary(node);
      case 'compare':
        return this.comparison(node);
      case 'conditional': {
        const [test, value] = [this.compile(node.test), this.compile(node.value)];
        const otherwise = node.otherwise ? this.compile(node.otherwise) : (): Value => BLANK;
        return (scope) => (truthy(test(scope)) ? value(scope) : otherwise(scope));
      }
      case 'capture':
        return compileCapture(node);
      case 'macro':
        return compileMacro(node);
    }
  }

  private constant(node: NodeOf<'constant'>): Evaluate {
    const { value } = node;
    if (!this.embedsTemplates || typeof value !== 'string' || authored(value) === value) return () => value;
    return (scope) => {
      const { templar } = scope.unit.rendering;
      if (templar.setting.config('ALLOW_EMBEDDED_TEMPLATES') === false) return value;
      return templar.resolve(authored(value, scope.position({ start: node.start + 1, end: node.end })));
    };
  }

  private dict(node: NodeOf<'dict'>): Evaluate {
    const entries = node.entries.map(([key, value]) => [this.compile(key), this.held(value)] as const);
    return (scope) => {
      const dict: Dict = new Map();
      for (const [key, value] of entries) dict.set(keyIn(dict, expectKey(key(scope))), value(scope));
      return dict;
    };
  }

  private member(node: NodeOf<'attribute' | 'item'>, keyOf: Evaluate, find: typeof findItem): Evaluate {
    const ownerOf = this.compile(node.owner);
    return (scope) => {
      const [owner, key] = [ownerOf(scope), keyOf(scope)];
      const value = find(owner, key);
      return value === undefined ? missingMember(owner, key, () => scope.position(node)) : value;
    };
  }

  private slice(node: NodeOf<'slice'>): Evaluate {
    const ownerOf = this.compile(node.owner);
    const bounds = node.bounds.map((bound) => bound && this.compile(bound));
    return (scope) => {
      const owner = ownerOf(scope);
      const [start = null, stop = null, step = null] = bounds.map((bound) => bound?.(scope));
      if (owner instanceof Undefined) return owner;
      if (typeof owner === 'string' || Array.isArray(owner)) return slice(owner, start, stop, step);
      throw new TowlineError(`${typeName(owner)} cannot be sliced`);
    };
  }

  private binary({ operator, ...node }: NodeOf<'binary'>): Evaluate {
    const operands = operator === 'and' || operator === 'or' || !this.embedsTemplates ? this : this.forOperands();
    const [left, right] = [operands.compile(node.left), operands.compile(node.right)];
    if (operator === '~') return (scope) => operate('+', str(left(scope)), str(right(scope)));
    if (operator === '+') return (scope) => add(scope, left(scope), right(scope));
    if (operator !== 'and' && operator !== 'or') return (scope) => operate(operator, left(scope), right(scope));
    return (scope) => {
      const first = left(scope);
      return truthy(first) === (operator === 'or') ? first : right(scope);
    };
  }

  /** A lookup's argument is no longer a template once something is joined to it. */
  private forOperands(): ExpressionCompiler {
    return this === LOOKUP_ARGUMENTS ? EXPRESSIONS : this;
  }

  private comparison(node: NodeOf<'compare'>): Evaluate {
    const first = this.compile(node.first);
    const rest = node.rest.map(([operator, operand]) => [COMPARISONS[operator], this.compile(operand)] as const);
    return (scope) => {
      let left = first(scope);
      for (const [holds, operand] of rest) {
        const right = operand(scope);
        if (!holds(left, right)) return false;
        left = right;
      }
      return true;
    };
  }

  private arguments(args: Arguments, mayBeUnused: boolean): (scope: Scope) => [Value[], Dict] {
    const compile = (node: Expression): Evaluate => {
      const evaluate = mayBeUnused ? this.held(node) : this.compile(node);
      return node.kind === 'constant' ? evaluate : (scope) => scope.unit.rendering.passed(evaluate(scope));
    };
    const positional = args.positional.map(compile);
    const keywords = args.keywords.map(([name, value]) => [name, compile(value)] as const);
    const [spread, spreadKeywords] = [args.spread, args.spreadKeywords].map((node) => node && this.compile(node));
    return (scope) => {
      const given = positional.map((argument) => argument(scope));
      const values = spread ? given.concat(iterate(spread(scope))) : given;
      if (keywords.length === 0 && !spreadKeywords) return [values, NO_KEYWORDS];
      const named: Dict = new Map(keywords.map(([name, value]) => [name, value(scope)]));
      for (const [name, value] of spreadKeywords ? expectDict(spreadKeywords(scope), 'what ** spreads') : []) {
        if (typeof name !== 'string') throw new TowlineError(`an argument's name must be a string, not ${str(name)}`);
        if (named.has(name)) throw new TowlineError(`the argument '${name}' is given twice`);
        named.set(name, value);
      }
      return [values, named];
    };
  }

  private call(node: NodeOf<'call'>): Evaluate {
    const calleeOf = this.compile(node.callee);
    const isLookup = node.callee.kind === 'name' && LOOKUP_FUNCTIONS.has(node.callee.name);
    const argumentsOf = (isLookup && !this.embedsTemplates ? LOOKUP_ARGUMENTS : this).arguments(node.args, false);
    return (scope) => {
      const callee = calleeOf(scope);
      const [args, keywords] = argumentsOf(scope);
      if (callee instanceof Undefined) return callee;
      if (!(callee instanceof PyObject && callee.call)) throw new TowlineError(`${typeName(callee)} cannot be called`);
      const missing = callee instanceof Macro ? undefined : firstUndefined(args, keywords);
      const result = missing ?? readable(orUndefined(() => callee.call?.(args, keywords) ?? null));
      const name = callee instanceof PyFunction ? callee.name : undefined;
      if (name === 'copy') return scope.unit.rendering.own(result);
      return name === 'range' ? result : returned(scope, result);
    };
  }

  /** A name that is unknown fails only when it is reached. */
  private plugin(node: NodeOf<'filter' | 'test'>): Evaluate {
    const { kind, name } = node;
    const plugin: Plugin | undefined = catalogueOf(kind).find(name);
    const inputOf = this.compile(node.input);
    const argumentsOf = this.arguments(node.args, plugin?.acceptsUndefined === true);
    return (scope) => {
      const found = plugin ?? findPlugin(kind, name);
      const input = scope.unit.rendering.passed(inputOf(scope));
      const [args, keywords] = argumentsOf(scope);
      return returned(scope, applyPlugin(found, name, new PluginSite(scope, node), input, args, keywords));
    };
  }
}

export const EXPRESSIONS: ExpressionCompiler = new ExpressionCompiler();
export const CONDITIONALS: ExpressionCompiler = new ExpressionCompiler(true);
const LOOKUP_ARGUMENTS = new ExpressionCompiler(true);
