import type { Dict, Value } from '#shared/values/value.ts';

export type ParamType = 'str' | 'path' | 'bool' | 'int' | 'float' | 'list' | 'dict' | 'raw' | 'mode';

interface ParamOptions<T> {
  readonly required?: boolean;
  readonly default?: T;
  readonly aliases?: readonly string[];
  /** Its value is masked in results and messages. */
  readonly secret?: boolean;
}

/** One parameter of a module: its type, its aliases and its line in the reference. */
export interface Param<T = unknown> extends ParamOptions<unknown> {
  readonly type: ParamType;
  readonly doc: string;
  readonly choices?: readonly string[];
  readonly element?: Param;
  readonly fields?: Params;
  /** Only carries the type that the module receives. */
  readonly received?: [T];
}

export type Params = Readonly<Record<string, Param>>;
export type Args<P extends Params> = { readonly [K in keyof P]: P[K] extends Param<infer T> ? T : never };

type Given<T, O> = O extends { required: true } | { default: unknown } ? T : T | undefined;
type None = Record<never, never>;

function ofType<T>(type: ParamType) {
  return <const O extends ParamOptions<Readonly<T>> = None>(doc: string, options?: O): Param<Given<T, O>> => ({
    type,
    doc,
    ...options,
  });
}

export const str = ofType<string>('str');
/** A string with `~` and `$VARIABLES` expanded. */
export const path = ofType<string>('path');
export const bool = ofType<boolean>('bool');
export const int = ofType<number>('int');
export const float = ofType<number>('float');
export const mapping = ofType<Dict>('dict');
/** Any value, unconverted. */
export const raw = ofType<Value>('raw');
/** Permission bits if YAML made a number of them, as it does of `0644`; else the octal or symbolic text. */
export const permissions = ofType<number | string>('mode');

export function choice<const C extends string, const O extends ParamOptions<NoInfer<C>> = None>(
  doc: string,
  choices: readonly C[],
  options?: O,
): Param<Given<C, O>> {
  return { type: 'str', doc, choices, ...options };
}

/** A list, or a string of items joined by commas. */
export function listOf<T, const O extends ParamOptions<readonly unknown[]> = None>(
  element: Param<T>,
  options?: O,
): Param<Given<Exclude<T, undefined>[], O>> {
  return { type: 'list', doc: element.doc, element, ...options };
}

export function strings<const O extends ParamOptions<readonly string[]> = None>(
  doc: string,
  options?: O,
): Param<Given<string[], O>> {
  return listOf(str(doc), options);
}

/** A dict with known keys. */
export function record<P extends Params, const O extends ParamOptions<never> = None>(
  doc: string,
  fields: P,
  options?: O,
): Param<Given<Args<P>, O>> {
  return { type: 'dict', doc, fields, ...options };
}

/** Constraints between parameters, by their main names. */
export interface Rules<Name extends string = string> {
  readonly exclusive?: readonly (readonly Name[])[];
  readonly together?: readonly (readonly Name[])[];
  readonly oneOf?: readonly (readonly Name[])[];
  /** When the first has the second as its value, all of the third are needed. */
  readonly requiredIf?: readonly (readonly [Name, unknown, readonly Name[]])[];
  /** When the first is given, all of the second are needed. */
  readonly requiredBy?: readonly (readonly [Name, readonly Name[]])[];
}

/** What modules and the executor's own actions have in common: all that `towline doc` prints. */
export interface Spec<P extends Params = Params> {
  /** The full name, such as `ansible.builtin.file`. */
  readonly name: string;
  readonly summary: string;
  /** Limits and differences from Ansible, a sentence or two each. */
  readonly notes?: readonly string[];
  readonly params: P;
  readonly rules?: Rules<NoInfer<keyof P & string>>;
  /** The parameter that takes a task's bare text, as in `command: ls`. */
  readonly freeForm?: NoInfer<keyof P & string>;
}
