import { parseTemplate } from '#shared/jinja/parse.ts';
import { type Body, type Expression, type NodeOf, walk } from '#shared/jinja/tree.ts';
import { firstFoundCandidates } from '#shared/lookups/first-found.ts';
import { asList, itemsAt } from '#shared/playbook/keywords.ts';
import { loopItems } from '#shared/playbook/loop-items.ts';
import { playOf, type Task } from '#shared/playbook/model.ts';
import { str } from '#shared/python/repr.ts';
import { shortName } from '#shared/text/short-name.ts';
import {
  type Dict,
  isDict,
  isScalar,
  OMIT,
  type Raw,
  Secret,
  Template,
  Undefined,
  type Value,
} from '#shared/values/value.ts';
import { verdictOf } from './conditions.ts';
import type { Setter } from './needs.ts';
import { ask, type Site } from './site.ts';
import { attempt, isKnown, UNKNOWN } from './unknown.ts';
import { holdsVolatile, loopNameOf, type View } from './view.ts';

/** Stands for the host's own name, so that hosts that each mean themselves answer alike. */
export const SELF = '\x01';

/** Each is some or all of the play's hosts. */
const PLAY_HOSTS = /^(ansible_play_(hosts|hosts_all|batch)|play_hosts)$/;
const MAX_ITEMS = 500;
const MAX_CHOICES = 200;
const MAX_DEPTH = 12;
const MAX_SETTERS = 3;
const VOLATILE = new Set(['now', 'random', 'shuffle', 'strftime']);
/** Filters that give some of the items that they get. */
const SELECTING = new Set([
  'list',
  'sort',
  'unique',
  'reverse',
  'select',
  'reject',
  'selectattr',
  'rejectattr',
  'difference',
  'intersect',
  'shuffle',
  'mandatory',
]);

/** What a template's own name stands for: an expression, or each item of one. Nothing if it cannot be told. */
export type Binding =
  { readonly node: Expression; readonly each: boolean; readonly locals: Locals; readonly opaque?: boolean } | undefined;
export type Locals = ReadonlyMap<string, readonly Binding[]>;

export function lookupName({ callee, args }: NodeOf<'call'>): string | undefined {
  const [first] = args.positional;
  if (callee.kind !== 'name' || !['lookup', 'query', 'q'].includes(callee.name)) return undefined;
  return first?.kind === 'constant' ? shortName(String(first.value)) : UNKNOWN;
}

/** A node's value, if the revision settles it. */
export function settle(view: View, node: Expression, locals: Locals): Value | undefined {
  let open = false;
  walk(node, (part) => {
    if (part.kind === 'name') open ||= locals.has(part.name) || part.name === 'now';
    if (part.kind === 'filter')
      open ||= VOLATILE.has(shortName(part.name)) && !part.args.keywords.some(([key]) => key === 'seed');
    if (part.kind === 'call') open ||= lookupName(part)?.includes('random') === true;
  });
  return open ? undefined : attempt(() => view.templar.evaluate(node));
}

function soleExpression(raw: Raw | undefined): Expression | undefined {
  const [only, ...more] = (raw instanceof Template && attempt(() => parseTemplate(raw.source, raw.at).tree)) || [];
  return only?.kind === 'output' && more.length === 0 ? only.value : undefined;
}

function capped(values: Value[]): Value[] {
  const distinct = [...new Set(values)];
  return distinct.length > MAX_CHOICES ? [UNKNOWN] : distinct;
}

function itemsOf(value: Value): Value[] {
  return Array.isArray(value) ? value : isDict(value) ? [...value.keys()] : [UNKNOWN];
}

function joined(parts: Value[][]): Value[] {
  const text = (value: Value): string => (isScalar(value) ? str(value) : UNKNOWN);
  return parts.reduce<Value[]>(
    (starts, ends) => capped(starts.flatMap((start) => ends.map((end) => text(start) + text(end)))),
    [''],
  );
}

/** Works out what a value may be on a host. What only the host knows is UNKNOWN, and what is undefined is left out. */
export class Possibilities {
  private readonly view: View;
  /** The variables whose `set_fact`s have led here. */
  private readonly through: readonly string[];
  /** Lists of hosts may have the host's own name even where the project takes it out. */
  widely = false;
  private depth = 0;

  constructor(view: View, through: readonly string[] = []) {
    this.view = view;
    this.through = through;
  }

  ofRaw(raw: Raw): Value[] {
    if (isScalar(raw)) return [raw];
    const wide = this.widely ? soleExpression(raw) : undefined;
    if (wide && this.dropsOwnName(wide, new Map())) return this.ofNode(wide, new Map());
    const settled = holdsVolatile(raw) ? undefined : attempt(() => this.view.templar.finalize(raw));
    if (settled !== undefined) return settled === OMIT ? [] : [settled];
    return this.deeper(() => {
      if (raw instanceof Secret) return this.ofRaw(raw.open());
      if (Array.isArray(raw)) return [raw.flatMap((item) => this.ofRaw(item))];
      if (isDict(raw)) return [this.dict([...raw].map(([key, member]) => [[key], this.ofRaw(member)]))];
      return raw instanceof Template ? this.ofBody(parseTemplate(raw.source, raw.at).tree) : [UNKNOWN];
    });
  }

  ofNode(node: Expression, locals: Locals): Value[] {
    if (this.widely && this.dropsOwnName(node, locals)) return this.deeper(() => this.byParts(node, locals));
    const settled = settle(this.view, node, locals);
    if (settled instanceof Undefined || settled === OMIT) return [];
    // A container gets its members as they are read, and one of them may not be settled.
    const whole =
      settled === undefined || isScalar(settled) ? settled : attempt(() => this.view.templar.finalize(settled));
    return whole === undefined ? this.deeper(() => this.byParts(node, locals)) : [whole];
  }

  /** What each turn of a loop may have as its item. */
  ofItems({ loop }: Task): Value[] {
    const terms = this.ofRaw(loop?.terms ?? null);
    const lookup = shortName(loop?.with ?? 'list');
    if (lookup === 'first_found')
      return this.firstFound(
        terms.flatMap((each) => asList(each)),
        new Map(),
      );
    if (lookup === 'list') return terms.flatMap(itemsOf);
    return lookup === 'items' ? terms.flatMap((each) => asList(each)).flatMap((each) => asList(each)) : [UNKNOWN];
  }

  /** `groups.all | difference([inventory_hostname])` is a long list of its own for each host, and `groups.all` one for all. */
  private dropsOwnName(node: Expression, locals: Locals, depth = 0): boolean {
    if (node.kind === 'name' && !locals.has(node.name) && depth < MAX_DEPTH) {
      const defined = soleExpression(this.view.ladder.get(node.name));
      return defined !== undefined && this.dropsOwnName(defined, new Map(), depth + 1);
    }
    if (node.kind !== 'filter' || !SELECTING.has(shortName(node.name))) return false;
    const [first, second] = node.args.positional;
    const [dropped, ...more] = first?.kind === 'list' ? first.items : [second ?? first];
    const isOwn = more.length === 0 && dropped?.kind === 'name' && dropped.name === 'inventory_hostname';
    return (
      (isOwn && /^(difference|reject)$/.test(shortName(node.name))) || this.dropsOwnName(node.input, locals, depth)
    );
  }

  private deeper(work: () => Value[]): Value[] {
    if (this.depth >= MAX_DEPTH) return [UNKNOWN];
    this.depth++;
    const values = attempt(work) ?? [UNKNOWN];
    this.depth--;
    return values;
  }

  /** A member that may be several things is the list of them. */
  private dict(entries: [keys: Value[], members: Value[]][]): Dict {
    return new Map(
      entries.map(([[key], members]) => [
        isScalar(key) ? key : UNKNOWN,
        members.length === 1 ? (members[0] as Value) : members,
      ]),
    );
  }

  private ofBody(body: Body): Value[] {
    if (body.some(({ kind }) => kind === 'set')) return [UNKNOWN];
    const parts = body.map((part): Value[] => {
      if (part.kind === 'if') return [...this.ofBody(part.body), ...this.ofBody(part.otherwise)];
      if (part.kind === 'output') return this.ofNode(part.value, new Map());
      return [part.kind === 'text' ? part.text : UNKNOWN];
    });
    return parts.length === 1 ? (parts[0] as Value[]) : joined(parts);
  }

  private firstFound(terms: Value[], options: Dict): Value[] {
    return attempt(() => firstFoundCandidates(terms, options, true).candidates) ?? [UNKNOWN];
  }

  private ofName(name: string, locals: Locals): Value[] {
    const { view } = this;
    const bindings = locals.get(name);
    if (bindings) {
      return bindings.flatMap((binding) => {
        const values = binding && !binding.opaque ? this.ofNode(binding.node, binding.locals) : [UNKNOWN];
        return binding?.each ? values.flatMap(itemsOf) : values;
      });
    }
    if (view.isItem(name)) return this.ofItems(view.site.loop as Task);
    const { hosts } = view.site.cohort.surveyed(playOf(view.site.level));
    if (PLAY_HOSTS.test(name) && hosts.size > 0) return [[...hosts]];
    const setters =
      this.through.includes(name) || this.through.length >= MAX_SETTERS ? undefined : view.settersOf(name);
    if (setters) {
      const set = setters.flatMap((setter) => this.ofSetter(name, setter));
      return capped([...view.definitions(name).flatMap((raw) => this.ofRaw(raw)), ...set]);
    }
    const definitions = view.isRunTime(name) ? [] : view.definitions(name);
    return definitions.length > 0 ? definitions.flatMap((raw) => this.ofRaw(raw)) : [UNKNOWN];
  }

  private ofSetter(name: string, { raw, task, unknown }: Setter): Value[] {
    const site = { ...this.view.site, level: task, loop: task.loop && task, unknown, hostOnly: false };
    const values = (each: View): Value[] => new Possibilities(each, [...this.through, name]).ofRaw(raw);
    return this.view.from(site, (there) => forEachItem(there, values));
  }

  private member(owners: Value[], keys: Value[]): Value[] {
    return owners.flatMap((owner) =>
      keys.flatMap((key): Value[] => {
        if (!isScalar(key) || !isKnown(String(key))) return [UNKNOWN];
        if (!isDict(owner)) return [UNKNOWN];
        return owner.has(key) ? [owner.get(key) as Value] : [];
      }),
    );
  }

  private byParts(node: Expression, locals: Locals): Value[] {
    const of = (part: Expression | undefined): Value[] => (part ? this.ofNode(part, locals) : []);
    switch (node.kind) {
      case 'name':
        return this.ofName(node.name, locals);
      case 'list':
      case 'tuple':
        return [node.items.flatMap(of)];
      case 'dict':
        return [this.dict(node.entries.map(([key, member]) => [of(key), of(member)]))];
      case 'attribute':
        return this.member(of(node.owner), [node.name]);
      case 'item':
        return this.member(of(node.owner), of(node.key));
      case 'conditional':
        return [...of(node.value), ...of(node.otherwise)];
      case 'binary': {
        const sides = [of(node.left), of(node.right)];
        if (node.operator === 'or') return sides.flat();
        if (node.operator === '+' && sides.flat().some(Array.isArray)) return [sides.flat().flatMap(itemsOf)];
        return node.operator === '~' || node.operator === '+' ? joined(sides) : [UNKNOWN];
      }
      case 'filter': {
        const name = shortName(node.name);
        if (name === 'default' || name === 'd') return [...of(node.input), ...of(node.args.positional[0])];
        if (name === 'ternary') return node.args.positional.flatMap(of);
        if (name === 'first' || name === 'last' || name === 'random') return of(node.input).flatMap(itemsOf);
        return SELECTING.has(name) ? of(node.input) : [UNKNOWN];
      }
      case 'call': {
        if (lookupName(node) !== 'first_found') return [UNKNOWN];
        const options = this.dict(node.args.keywords.map(([key, member]) => [[key], of(member)]));
        const found = this.firstFound(node.args.positional.slice(1).flatMap(of), options);
        return node.callee.kind === 'name' && node.callee.name === 'lookup' ? found : [found];
      }
      default:
        return [UNKNOWN];
    }
  }
}

/** Nothing if there is no loop, or it is not settled. */
function settledItems(view: View): Value[] | undefined {
  const task = view.site.loop;
  if (!task || holdsVolatile(task.loop?.terms) || task.loop?.with?.includes('random')) return undefined;
  const items = attempt(() => loopItems(task, view.templar));
  return items && items.length <= MAX_ITEMS ? items : undefined;
}

/** The view with an item, if the task's `when` may let that through. */
function admitted(view: View, item: Value): View | undefined {
  const task = view.site.loop as Task;
  const own = view.with(new Map([[loopNameOf(task), item]]));
  return verdictOf(own, itemsAt(task.keywords, 'when')).holds === false ? undefined : own;
}

/** A view for each item that may run; nothing if the items are not known. */
export function itemViews(view: View): View[] | undefined {
  return settledItems(view)?.flatMap((item) => admitted(view, item) ?? []);
}

export function runsNoItem(view: View): boolean {
  return settledItems(view)?.every((item) => !admitted(view, item)) ?? false;
}

/** The answers to a question for each item of the loop, if it turns out to depend on the item. */
export function forEachItem<T>(view: View, question: (view: View) => T[]): T[] {
  const answers = question(view);
  return (view.wantsItem && itemViews(view)?.flatMap(question)) || answers;
}

export function asTexts(values: readonly Value[]): string[] {
  const flat = (value: Value): string[] =>
    Array.isArray(value) ? value.flatMap(flat) : value === null ? [] : [isScalar(value) ? str(value) : UNKNOWN];
  return [...new Set(values.flatMap(flat))];
}

export function textsOf(view: View, raw: Raw): string[] {
  return asTexts(new Possibilities(view).ofRaw(raw));
}

/** What a part of a project may come to. */
export type Subject = (possibilities: Possibilities) => Value[];

/** Goes on with all that a subject may come to, as text. The host's own name is given as `ownName`, if there is one. */
export function withAll(
  site: Site,
  subject: Subject,
  then: (texts: string[], site: Site) => unknown,
  ownName?: string,
): void {
  const question = (view: View): string[] => {
    const texts = asTexts(forEachItem(view, (each) => subject(new Possibilities(each))));
    return ownName !== undefined && view.personal ? texts.map((text) => (text === view.host ? ownName : text)) : texts;
  };
  ask(site, question, JSON.stringify, then);
}

/** Goes on with each text that a value may come to. */
export function withTexts(
  site: Site,
  raw: Raw,
  then: (text: string, site: Site) => unknown,
  { ownName }: { ownName?: string } = {},
): void {
  withAll(
    site,
    (possibilities) => possibilities.ofRaw(raw),
    (texts, here) => texts.map((text) => then(text, here)),
    ownName,
  );
}
