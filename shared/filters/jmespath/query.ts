import type * as JmesPath from '@jmespath-community/jmespath';
import { compare, equals } from '../../python/compare.ts';
import { slice } from '../../python/sequences.ts';
import { truthy } from '../../python/types.ts';
import { messageOf, TowlineError } from '../../source/error.ts';
import { defined } from '../../values/absence.ts';
import { fromPlain } from '../../values/plain.ts';
import { isDict, type Value } from '../../values/value.ts';
import { callFunction, kindOf } from './functions.ts';

// The library parses, and we evaluate. Its own evaluator needs JSON, which loses types and the order of keys, and it
// differs from Python's in sorting numbers and comparing strings.

type Node = ReturnType<typeof JmesPath.compile>;

/** Unlike in Python, zero is true. */
function isTrue(value: Value): boolean {
  return kindOf(value) === 'number' || truthy(value);
}

function compared(operator: string, a: Value, b: Value): boolean | null {
  if (operator === 'EQ' || operator === 'NE') return (kindOf(a) === kindOf(b) && equals(a, b)) === (operator === 'EQ');
  if (![a, b].every((side) => ['number', 'string'].includes(kindOf(side)))) return null;
  const order = compare(a, b);
  return order === 0 ? operator.endsWith('E') : order > 0 === operator.startsWith('G');
}

function project(items: Value, node: Node, condition?: Node): Value {
  if (!Array.isArray(items)) return null;
  const kept = condition ? items.filter((item) => isTrue(evaluate(condition, item))) : items;
  return kept.map((item) => evaluate(node, item)).filter((item) => item !== null);
}

function evaluate(node: Node, value: Value): Value {
  defined(value);
  switch (node.type) {
    case 'Identity':
    case 'Current':
      return value;
    case 'Literal':
      return fromPlain(node.value);
    case 'Field':
      return (isDict(value) ? value.get(node.name) : null) ?? null;
    case 'Index':
      return (Array.isArray(value) ? value.at(node.value) : null) ?? null;
    case 'Slice':
      return Array.isArray(value)
        ? slice(value, fromPlain(node.start), fromPlain(node.stop), fromPlain(node.step))
        : null;
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return evaluate(node.right, evaluate(node.left, value));
    case 'Projection':
      return project(evaluate(node.left, value), node.right);
    case 'FilterProjection':
      return project(evaluate(node.left, value), node.right, node.condition);
    case 'ValueProjection': {
      const dict = evaluate(node.left, value);
      return isDict(dict) ? project([...dict.values()], node.right) : null;
    }
    case 'Flatten': {
      const items = evaluate(node.child, value);
      return Array.isArray(items) ? items.flat() : null;
    }
    case 'MultiSelectList':
      return value === null ? null : node.children.map((child) => evaluate(child, value));
    case 'MultiSelectHash':
      return value === null ? null : new Map(node.children.map((pair) => [pair.name, evaluate(pair.value, value)]));
    case 'Comparator':
      return compared(node.name, evaluate(node.left, value), evaluate(node.right, value));
    case 'NotExpression':
      return !isTrue(evaluate(node.child, value));
    case 'OrExpression':
    case 'AndExpression': {
      const left = evaluate(node.left, value);
      return isTrue(left) === (node.type === 'OrExpression') ? left : evaluate(node.right, value);
    }
    case 'Function':
      return callFunction(
        node.name,
        node.children.map((child) =>
          child.type === 'ExpressionReference'
            ? (item: Value): Value => evaluate(child.child, item)
            : evaluate(child, value),
        ),
      );
    default:
      throw new TowlineError(`JMESPath has no ${node.type.toLowerCase()} here`, {
        hint: 'Put a key with a hyphen in double quotes.',
      });
  }
}

function parse(query: string): Node {
  const { compile }: typeof JmesPath = require('@jmespath-community/jmespath');
  try {
    return compile(query, { enable_legacy_literals: true });
  } catch (error) {
    throw new TowlineError(`'${query}' is not a JMESPath query: ${messageOf(error)}`);
  }
}

export function jsonQuery(data: Value, query: string): Value {
  return evaluate(parse(query), data);
}
