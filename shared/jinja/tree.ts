import type { Operator, Scalar } from '../values/value.ts';

/** Offsets into the parsed text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

type Kind<K extends string, Fields = unknown> = Span & { readonly kind: K } & Readonly<Fields>;

export interface Arguments {
  readonly positional: readonly Expression[];
  readonly keywords: readonly (readonly [string, Expression])[];
  /** `*list` */
  readonly spread?: Expression | undefined;
  /** `**dict` */
  readonly spreadKeywords?: Expression | undefined;
}

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export type Expression =
  | Kind<'constant', { value: Scalar }>
  | Kind<'name', { name: string }>
  | Kind<'list' | 'tuple', { items: readonly Expression[] }>
  | Kind<'dict', { entries: readonly (readonly [Expression, Expression])[] }>
  | Kind<'attribute', { owner: Expression; name: string }>
  | Kind<'item', { owner: Expression; key: Expression }>
  | Kind<'slice', { owner: Expression; bounds: readonly (Expression | undefined)[] }>
  | Kind<'call', { callee: Expression; args: Arguments }>
  /** Its span is its name's. */
  | Kind<'filter' | 'test', { name: string; input: Expression; args: Arguments }>
  | Kind<'not', { operand: Expression }>
  | Kind<'sign', { sign: '-' | '+'; operand: Expression }>
  | Kind<'binary', { operator: Operator | '~' | 'and' | 'or'; left: Expression; right: Expression }>
  | Kind<'compare', { first: Expression; rest: readonly (readonly [Comparison, Expression])[] }>
  | Kind<'conditional', { test: Expression; value: Expression; otherwise: Expression | undefined }>
  /** What some statements print, as in `{% set x %}` and `{% filter %}`. */
  | Kind<'capture', { body: Body }>
  /** The function that `{% macro %}` assigns, and that `{% call %}` passes as `caller`. */
  | Kind<'macro', Definition>;

interface Definition {
  name: string;
  parameters: readonly Parameter[];
  /** Those of `varargs`, `kwargs` and `caller` that the body names. Only with them does it take further arguments. */
  extras: readonly string[];
  body: Body;
}

export interface Parameter {
  readonly name: string;
  readonly fallback: Expression | undefined;
}

/** What is assigned to. `member` is for a namespace's `ns.member`. */
export type Target =
  Kind<'variable', { name: string; member?: string }> | Kind<'unpacking', { targets: readonly Target[] }>;

export type Statement =
  | Kind<'text', { text: string }>
  | Kind<'output', { value: Expression }>
  | Kind<'if', { test: Expression; body: Body; otherwise: Body }>
  | Kind<
      'for',
      {
        target: Target;
        items: Expression;
        test: Expression | undefined;
        recursive: boolean;
        body: Body;
        otherwise: Body;
      }
    >
  | Kind<'set', { target: Target; value: Expression }>
  | Kind<'do', { value: Expression }>
  | Kind<'break' | 'continue'>
  | Kind<'with', { bindings: readonly (readonly [Target, Expression])[]; body: Body }>
  | Kind<'include', { file: Expression; ignoreMissing: boolean; withContext: boolean }>
  | Kind<'import', { file: Expression; alias: string; withContext: boolean }>
  | Kind<'from', { file: Expression; names: readonly (readonly [name: string, alias: string])[]; withContext: boolean }>
  | Kind<'extends', { file: Expression }>
  | Kind<'block', { name: string; scoped: boolean; required: boolean; body: Body }>;

export type Body = readonly Statement[];
export type Node = Expression | Statement | Target;
export type NodeOf<K extends Node['kind']> = Node & { readonly kind: K };

/** Visits every node, parents first. A visit that gives `false` keeps the walk out of that node. */
export function walk(root: Node | readonly Node[], visit: (node: Node) => unknown): void {
  const descend = (part: unknown): void => {
    if (typeof part !== 'object' || part === null) return;
    if ('kind' in part && visit(part as Node) === false) return;
    for (const child of Object.values(part)) descend(child);
  };
  descend(root);
}
