import { operate, signed } from '../python/arithmetic.ts';
import { expectKey, keyIn } from '../python/compare.ts';
import { str } from '../python/repr.ts';
import { iterate, slice } from '../python/sequences.ts';
import { NO_KEYWORDS, PyFunction } from '../python/signature.ts';
import { expectDict, isList, Range, truthy, typeName } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import type { Position } from '../source/position.ts';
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
import { applyPlugin, findPlugin, firstUndefined, type Site } from './plugins.ts';
import type { Scope } from './scope.ts';
import { captured, defineMacro } from './statements.ts';
import { asWritten } from './stored.ts';
import type { Arguments, Expression, NodeOf } from './tree.ts';

/** Ansible still renders `{{ }}` inside the strings of a conditional and of a lookup's arguments. */
export type Embedding = 'conditional' | 'lookup' | undefined;

const HOLDABLE: ReadonlySet<Expression['kind']> = new Set(['name', 'attribute', 'item', 'call', 'filter', 'test']);

class PluginSite implements Site {
  private readonly scope: Scope;
  private readonly node: NodeOf<'filter' | 'test'>;
  readonly templar: Templar;

  constructor(scope: Scope, node: NodeOf<'filter' | 'test'>) {
    this.scope = scope;
    this.node = node;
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

export function evaluate(node: Expression, scope: Scope, embedding?: Embedding): Value {
  try {
    switch (node.kind) {
      case 'name':
        return readName(scope, node);
      case 'constant':
        return embedding ? embedded(node, scope) : node.value;
      case 'attribute': {
        const owner = evaluate(node.owner, scope, embedding);
        const value = findAttribute(owner, node.name);
        return value === undefined ? absent(node, scope, owner, node.name) : value;
      }
      case 'item': {
        const owner = evaluate(node.owner, scope, embedding);
        const key = evaluate(node.key, scope, embedding);
        const value = findItem(owner, key);
        return value === undefined ? absent(node, scope, owner, key) : value;
      }
      case 'filter':
      case 'test':
        return plugin(node, scope, embedding);
      case 'binary':
        return binary(node, scope, embedding);
      case 'compare':
        return comparison(node, scope, embedding);
      case 'not':
        return !truthy(evaluate(node.operand, scope, embedding));
      case 'call':
        return call(node, scope, embedding);
      case 'conditional': {
        const chosen = truthy(evaluate(node.test, scope, embedding)) ? node.value : node.otherwise;
        return chosen ? evaluate(chosen, scope, embedding) : BLANK;
      }
      case 'list':
        return list(node, scope, embedding);
      case 'tuple':
        return tuple(list(node, scope, embedding));
      case 'dict':
        return dict(node, scope, embedding);
      case 'slice':
        return sliced(node, scope, embedding);
      case 'sign':
        return signed(node.sign, evaluate(node.operand, scope, embedding));
      case 'capture':
        return captured(node.body, scope.inner());
      case 'macro':
        return defineMacro(node, scope);
    }
  } catch (error) {
    throw scope.blame(error, node);
  }
}

/** For a value that may never be used, as in `ternary(a | from_json, b)`: a failure there fails only what reads it. */
export function held(node: Expression, scope: Scope, embedding?: Embedding): Value {
  try {
    return evaluate(node, scope, embedding);
  } catch (error) {
    const isRefusal = error instanceof Unsupported || error instanceof WithheldError;
    const isFatal = error instanceof UndefinedError || (isRefusal && node.kind !== 'name');
    if (isFatal || !(error instanceof TowlineError) || !HOLDABLE.has(node.kind) || mayMutate(node)) throw error;
    return new Failed(error);
  }
}

function embedded({ value, start, end }: NodeOf<'constant'>, scope: Scope): Value {
  if (typeof value !== 'string' || authored(value) === value) return value;
  const { templar } = scope.unit.rendering;
  if (templar.setting.config('ALLOW_EMBEDDED_TEMPLATES') === false) return value;
  return templar.resolve(authored(value, scope.position({ start: start + 1, end })));
}

function absent(node: Expression, scope: Scope, owner: Value, key: Value): Undefined {
  return missingMember(owner, key, () => scope.position(node));
}

function list(node: NodeOf<'list' | 'tuple'>, scope: Scope, embedding: Embedding): Value[] {
  return node.items.map((item) => held(item, scope, embedding));
}

function dict(node: NodeOf<'dict'>, scope: Scope, embedding: Embedding): Dict {
  const result: Dict = new Map();
  for (const [key, value] of node.entries) {
    result.set(keyIn(result, expectKey(evaluate(key, scope, embedding))), held(value, scope, embedding));
  }
  return result;
}

function sliced(node: NodeOf<'slice'>, scope: Scope, embedding: Embedding): Value {
  const owner = evaluate(node.owner, scope, embedding);
  const [start = null, stop = null, step = null] = node.bounds.map(
    (bound) => bound && evaluate(bound, scope, embedding),
  );
  if (owner instanceof Undefined) return owner;
  if (typeof owner === 'string' || Array.isArray(owner)) return slice(owner, start, stop, step);
  throw new TowlineError(`${typeName(owner)} cannot be sliced`);
}

function binary({ operator, left, right }: NodeOf<'binary'>, scope: Scope, embedding: Embedding): Value {
  if (operator === 'and' || operator === 'or') {
    const first = evaluate(left, scope, embedding);
    return truthy(first) === (operator === 'or') ? first : evaluate(right, scope, embedding);
  }
  // A lookup's argument is no longer a template once something is joined to it.
  const inner = embedding === 'lookup' ? undefined : embedding;
  const first = evaluate(left, scope, inner);
  if (operator === '~') return operate('+', str(first), str(evaluate(right, scope, inner)));
  const second = evaluate(right, scope, inner);
  return operator === '+' ? add(scope, first, second) : operate(operator, first, second);
}

function comparison(node: NodeOf<'compare'>, scope: Scope, embedding: Embedding): boolean {
  let left = evaluate(node.first, scope, embedding);
  for (const [operator, operand] of node.rest) {
    const right = evaluate(operand, scope, embedding);
    if (!COMPARISONS[operator](left, right)) return false;
    left = right;
  }
  return true;
}

type Reader = typeof evaluate;

function positionalOf({ positional, spread }: Arguments, read: Reader, scope: Scope, embedding: Embedding): Value[] {
  const values: Value[] = [];
  for (const node of positional) values.push(scope.unit.rendering.passed(read(node, scope, embedding)));
  return spread ? values.concat(iterate(evaluate(spread, scope, embedding))) : values;
}

function keywordsOf({ keywords, spreadKeywords }: Arguments, read: Reader, scope: Scope, embedding: Embedding): Dict {
  if (keywords.length === 0 && !spreadKeywords) return NO_KEYWORDS;
  const named: Dict = new Map();
  for (const [name, node] of keywords) named.set(name, scope.unit.rendering.passed(read(node, scope, embedding)));
  if (!spreadKeywords) return named;
  for (const [name, value] of expectDict(evaluate(spreadKeywords, scope, embedding), 'what ** spreads')) {
    if (typeof name !== 'string') throw new TowlineError(`an argument's name must be a string, not ${str(name)}`);
    if (named.has(name)) throw new TowlineError(`the argument '${name}' is given twice`);
    named.set(name, value);
  }
  return named;
}

function call(node: NodeOf<'call'>, scope: Scope, embedding: Embedding): Value {
  const callee = evaluate(node.callee, scope, embedding);
  const isLookup = node.callee.kind === 'name' && LOOKUP_FUNCTIONS.has(node.callee.name);
  const inner = embedding ?? (isLookup ? 'lookup' : undefined);
  const args = positionalOf(node.args, evaluate, scope, inner);
  const keywords = keywordsOf(node.args, evaluate, scope, inner);
  if (callee instanceof Undefined) return callee;
  if (!(callee instanceof PyObject && callee.call)) throw new TowlineError(`${typeName(callee)} cannot be called`);
  const missing = callee instanceof Macro ? undefined : firstUndefined(args, keywords);
  const result = missing ?? readable(orUndefined(() => callee.call?.(args, keywords) ?? null));
  const name = callee instanceof PyFunction ? callee.name : undefined;
  if (name === 'copy') return scope.unit.rendering.own(result);
  return name === 'range' ? result : returned(scope, result);
}

/** A name that is unknown fails only when it is reached. */
function plugin(node: NodeOf<'filter' | 'test'>, scope: Scope, embedding: Embedding): Value {
  const found = findPlugin(node.kind, node.name);
  const input = scope.unit.rendering.passed(evaluate(node.input, scope, embedding));
  const read = found.acceptsUndefined ? held : evaluate;
  const args = positionalOf(node.args, read, scope, embedding);
  const keywords = keywordsOf(node.args, read, scope, embedding);
  return returned(scope, applyPlugin(found, node.name, new PluginSite(scope, node), input, args, keywords));
}
