import type { Param, Params } from './params.ts';

/** What every call of a module needs to know of its parameters, worked out once. */
interface Layout {
  /** Each name and alias, with the parameter and its main name. */
  readonly spellings: ReadonlyMap<unknown, { readonly name: string; readonly param: Param }>;
  /** The arguments of a task that gives none. */
  readonly defaults: Readonly<Record<string, unknown>>;
  readonly required: readonly string[];
  /** Those whose default is read anew by each call: a list, which a module may change, or a path, which may hold `~`. */
  readonly unsettled: readonly string[];
  /** A parameter may hold a secret. */
  readonly guarded: boolean;
}

const layouts = new WeakMap<Params, Layout>();

function layOut(params: Params): Layout {
  const entries = Object.entries(params);
  const named = (test: (param: Param) => unknown): string[] =>
    Object.keys(params).filter((name) => test(params[name] as Param));
  const spellings = new Map<unknown, { name: string; param: Param }>();
  for (const [name, param] of entries)
    for (const spelling of [name, ...(param.aliases ?? [])]) spellings.set(spelling, { name, param });
  return {
    spellings,
    // V8 makes a hash table of what `fromEntries` gives, and only its copy is quick to copy again.
    defaults: { ...Object.fromEntries(entries.map(([name, param]) => [name, param.default])) },
    required: named((param) => param.required),
    unsettled: named(({ type, default: given }) => Array.isArray(given) || (type === 'path' && given)),
    guarded: named((param) => param.secret || param.fields || param.element).length > 0,
  };
}

export function layoutOf(params: Params): Layout {
  let layout = layouts.get(params);
  if (!layout) {
    layout = layOut(params);
    layouts.set(params, layout);
  }
  return layout;
}
