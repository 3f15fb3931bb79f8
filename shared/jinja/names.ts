import { dirname } from 'node:path';
import { describePosition } from '../source/explanation.ts';
import { nearest } from '../text/nearest.ts';
import { readable } from '../values/absence.ts';
import type { Value } from '../values/value.ts';
import { findGlobal } from './globals.ts';
import { selfReference } from './inheritance.ts';
import { Missing } from './missing.ts';
import type { Scope } from './scope.ts';
import type { NodeOf } from './tree.ts';

function advice(scope: Scope, name: string): string | undefined {
  const { variables, setting } = scope.unit.rendering.templar;
  if (!scope.unit.seesVariables && variables.get(name) !== undefined) {
    return "A file that is imported sees variables only if the tag ends in 'with context'.";
  }
  const best = nearest(name, [...scope.entries().map(([local]) => local), ...variables.names()]);
  const at = best === undefined ? undefined : variables.origin?.(best);
  const root = at && (setting.searchPath.at(-1) ?? dirname(at.file));
  return best && `Did you mean '${best}'${at && root ? ` (${describePosition(at, root)})` : ''}?`;
}

/** A local name, then a variable, then a global. */
export function readName(scope: Scope, node: NodeOf<'name'>): Value {
  const { name } = node;
  const local = scope.local(name);
  if (local !== undefined) return readable(local);
  const { rendering, seesVariables } = scope.unit;
  const variable = seesVariables ? rendering.variable(name) : undefined;
  if (variable !== undefined) return variable;
  return (
    (name === 'self' ? selfReference(scope) : findGlobal(name, rendering)) ??
    new Missing(
      `'${name}' is undefined`,
      () => scope.position(node),
      () => advice(scope, name),
      name,
    )
  );
}
