import { FILTERS } from '../filters/filters.ts';
import { TESTS } from '../filters/tests.ts';
import { bind } from '../python/signature.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { type Call, Catalogue, type Plugin } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import { didYouMean } from '../text/nearest.ts';
import { readable, UndefinedError } from '../values/absence.ts';
import { type Dict, type Raw, Undefined, type Value } from '../values/value.ts';
import { NUMBER_FILTERS } from './builtins/numbers.ts';
import { SEQUENCE_FILTERS } from './builtins/sequences.ts';
import { JINJA_TESTS } from './builtins/tests.ts';
import { TEXT_FILTERS } from './builtins/text.ts';
import { WEB_FILTERS } from './builtins/web.ts';

export type PluginKind = 'filter' | 'test';

let catalogues: Readonly<Record<PluginKind, Catalogue<Plugin>>> | undefined;

/** Made at first use, because filters such as `map` import this file. */
export function catalogueOf(kind: PluginKind): Catalogue<Plugin> {
  catalogues ??= {
    filter: new Catalogue(TEXT_FILTERS, NUMBER_FILTERS, SEQUENCE_FILTERS, WEB_FILTERS, FILTERS),
    test: new Catalogue(JINJA_TESTS, TESTS),
  };
  return catalogues[kind];
}

export function findPlugin(kind: PluginKind, name: string): Plugin {
  const catalogue = catalogueOf(kind);
  const plugin = catalogue.find(name);
  if (plugin) return plugin;
  const other = kind === 'filter' ? `It is a test: write 'is ${name}'.` : `It is a filter: write '| ${name}'.`;
  const hint = catalogueOf(kind === 'filter' ? 'test' : 'filter').find(name)
    ? other
    : (didYouMean(name, catalogue.names()) ?? `Towline cannot run a ${kind} plugin that is written in Python.`);
  throw new Unsupported(`there is no ${kind} named '${name}'`, { hint });
}

export function firstUndefined(args: readonly Value[], keywords: Dict): Undefined | undefined {
  for (const value of args) if (readable(value) instanceof Undefined) return value as Undefined;
  return keywords.size === 0 ? undefined : [...keywords.values()].find((value) => value instanceof Undefined);
}

/** Where a filter or test is used. */
export type Site = Pick<Call, 'templar' | 'at' | 'written'>;

export function applyPlugin(
  plugin: Plugin,
  name: string,
  site: Site,
  input: Value,
  args: readonly Value[],
  keywords: Dict,
): Value {
  readable(input);
  if (!plugin.acceptsUndefined) {
    const missing = input instanceof Undefined ? input : firstUndefined(args, keywords);
    if (missing) return missing;
  }
  const bound = bind(name, plugin.signature, args, keywords);
  const call = new PluginCall(site, bound.rest, bound.keywords);
  try {
    return readable(plugin.run(call, input, ...bound.named));
  } catch (error) {
    if (error instanceof UndefinedError) return error.value;
    const isOwn = error instanceof TowlineError && error.constructor === TowlineError && !error.at;
    if (isOwn && !error.message.includes(name)) error.message = `${name}: ${error.message}`;
    throw error;
  }
}

/** Few plugins ask where they are, and working that out costs a pass over the template. */
class PluginCall {
  private readonly site: Site;
  readonly rest: readonly Value[];
  readonly keywords: Dict;
  readonly templar: Templar;

  constructor(site: Site, rest: readonly Value[], keywords: Dict) {
    this.site = site;
    this.rest = rest;
    this.keywords = keywords;
    this.templar = site.templar;
  }

  get at(): Position | undefined {
    return this.site.at;
  }

  get written(): Raw | undefined {
    return this.site.written;
  }
}
