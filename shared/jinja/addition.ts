import { shortName } from '../text/short-name.ts';
import type { Expression } from './tree.ts';

export type Container = 'list' | 'dict';

/**
 * For `name + more` or `name | combine(more)`, the same expression with an empty container in place of that first
 * `name`, which must hold a container that is not empty. Nothing if the expression does more than add to it.
 */
export function additionTo(name: string, container: Container, node: Expression): Expression | undefined {
  if (node.kind === 'name' && node.name === name) {
    const { start, end } = node;
    return container === 'list' ? { kind: 'list', items: [], start, end } : { kind: 'dict', entries: [], start, end };
  }
  if (node.kind === 'binary' && node.operator === '+' && container === 'list') {
    const left = additionTo(name, container, node.left);
    return left && { ...node, left };
  }
  if (node.kind !== 'filter') return undefined;
  const filter = shortName(node.name);
  const input = additionTo(name, container, node.input);
  if (filter === 'default' || filter === 'd') return node.input.kind === 'name' ? input : undefined;
  const adds = filter === (container === 'list' ? 'list' : 'combine');
  return input && adds && node.args.keywords.length === 0 && !node.args.spreadKeywords ? { ...node, input } : undefined;
}
