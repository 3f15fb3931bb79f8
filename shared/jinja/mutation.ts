import { MUTATORS } from '../python/container-methods.ts';
import { GLOBAL_NAMES } from './globals.ts';
import { type Node, walk } from './tree.ts';

export const FILE_USES: ReadonlySet<string> = new Set(['include', 'extends', 'import', 'from']);

export function isMutation(node: Node): boolean {
  if (node.kind === 'variable') return node.member !== undefined || GLOBAL_NAMES.has(node.name);
  if (node.kind !== 'call') return FILE_USES.has(node.kind);
  const { callee } = node;
  if (callee.kind === 'attribute') return MUTATORS.has(callee.name);
  return callee.kind !== 'name' || !GLOBAL_NAMES.has(callee.name);
}

/** Whether evaluating this may change a list or dict. Any call that cannot be told from its spelling may. */
export function mayMutate(root: Node): boolean {
  let found = false;
  walk(root, (node) => {
    found ||= isMutation(node);
    return !found;
  });
  return found;
}
