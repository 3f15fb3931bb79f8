import { CONDITIONALS, type Evaluate, EXPRESSIONS } from './expressions.ts';
import { mayMutate } from './mutation.ts';
import type { Block, Program } from './scope.ts';
import { compileBody } from './statements.ts';
import { type Body, type Expression, walk } from './tree.ts';

interface Compiled<T> {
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
