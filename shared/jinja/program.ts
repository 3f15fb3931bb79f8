import { MUTATORS } from '../python/container-methods.ts';
import { CONDITIONALS, type Evaluate, EXPRESSIONS } from './expressions.ts';
import { GLOBAL_NAMES } from './globals.ts';
import type { Block, Program } from './scope.ts';
import { compileBody } from './statements.ts';
import { type Body, type Expression, type Node, walk } from './tree.ts';

/** Whether evaluating this may change a list or dict. Any call that cannot be told from its spelling may. */
function mayMutate(root: Node | Body): boolean {
  let found = false;
  walk(root, (node) => {
    if (node.kind === 'include' || node.kind === 'extends' || node.kind === 'import' || node.kind === 'from')
      found = true;
    else if (node.kind === 'variable') found ||= node.member !== undefined || GLOBAL_NAMES.has(node.name);
    else if (node.kind === 'call') {
      const { callee } = node;
      if (callee.kind === 'attribute') found ||= MUTATORS.has(callee.name);
      else found ||= callee.kind !== 'name' || !GLOBAL_NAMES.has(callee.name);
    }
  });
  return found;
}

export interface Compiled<T> {
  readonly code: T;
  readonly mutates: boolean;
}

const programs = new WeakMap<Body, Compiled<Program>>();

export function compileTemplate(text: string, body: Body): Compiled<Program> {
  let compiled = programs.get(body);
  if (!compiled) {
    const blocks = new Map<string, Block>();
    walk(
      body,
      (node) =>
        node.kind !== 'block' || blocks.set(node.name, { run: compileBody(node.body), required: node.required }),
    );
    compiled = { code: { text, run: compileBody(body), blocks }, mutates: mayMutate(body) };
    programs.set(body, compiled);
  }
  return compiled;
}

const expressions = new WeakMap<Expression, Compiled<Evaluate>>();
const conditionals = new WeakMap<Expression, Compiled<Evaluate>>();

export function compileExpression(node: Expression, isConditional: boolean): Compiled<Evaluate> {
  const cache = isConditional ? conditionals : expressions;
  let compiled = cache.get(node);
  if (!compiled) {
    compiled = { code: (isConditional ? CONDITIONALS : EXPRESSIONS).compile(node), mutates: mayMutate(node) };
    cache.set(node, compiled);
  }
  return compiled;
}
