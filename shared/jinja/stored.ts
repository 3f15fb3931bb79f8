import { isDict, type Raw } from '../values/value.ts';
import type { Scope } from './scope.ts';
import type { Expression } from './tree.ts';

/** What the project's author wrote for a constant, a variable or a member of one. Nothing for any other expression. */
export function asWritten(scope: Scope, node: Expression): Raw | undefined {
  if (node.kind === 'constant') return node.value;
  if (node.kind === 'name') {
    const { variables } = scope.unit.rendering.templar;
    return scope.local(node.name) === undefined && variables.origin?.(node.name) ? variables.get(node.name) : undefined;
  }
  if (node.kind !== 'attribute' && node.kind !== 'item') return undefined;
  const owner = asWritten(scope, node.owner);
  const key = node.kind === 'attribute' ? node.name : asWritten(scope, node.key);
  if (Array.isArray(owner)) return typeof key === 'bigint' ? owner.at(Number(key)) : undefined;
  return isDict(owner) && typeof key === 'string' ? owner.get(key) : undefined;
}
