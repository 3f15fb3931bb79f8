import type { Parsed } from '#shared/jinja/parse.ts';
import { positionIn } from '#shared/jinja/source.ts';
import {
  type Arguments,
  type Body,
  type Expression,
  type Node,
  type NodeOf,
  type Span,
  type Target,
  walk,
} from '#shared/jinja/tree.ts';
import { MUTATORS } from '#shared/python/container-methods.ts';
import type { Position } from '#shared/source/position.ts';
import { shortName } from '#shared/text/short-name.ts';
import { authored, type Raw, type Scalar } from '#shared/values/value.ts';
import { decide } from './conditions.ts';
import { follow, followName, followTemplateFile, isInertName, type TemplateUse } from './follow.ts';
import { followDynamicName, followHostvars } from './hostvars.ts';
import { lintExpression, lintGroup } from './lints.ts';
import { followLookup } from './lookups.ts';
import type { Path } from './needs.ts';
import { type Binding, type Locals, lookupName, type Subject, withAll } from './possible.ts';
import { ask, type Site } from './site.ts';
import { isKnown, UNKNOWN } from './unknown.ts';
import { loopNameOf } from './view.ts';

/** Filters whose text arguments name members of their input's items. */
const BY_MEMBER = new Set([
  'map',
  'selectattr',
  'rejectattr',
  'sort',
  'groupby',
  'json_query',
  'sum',
  'min',
  'max',
  'unique',
  'join',
  'items2dict',
  'attr',
]);

const REACHING = new Set(['hostvars', 'vars', 'lookup', 'query', 'q']);

/** A key as it is written: a constant, or an expression. */
export type Key = { readonly value: Scalar } | { readonly node: Expression };

function keyOf(node: Expression): Key {
  return node.kind === 'constant' ? { value: node.value } : { node };
}

function variablesOf(target: Target): string[] {
  return target.kind === 'variable' ? [target.name] : target.targets.flatMap(variablesOf);
}

function bound(locals: Locals, names: readonly string[], binding: Binding): Locals {
  return new Map([...locals, ...names.map((name) => [name, [binding]] as const)]);
}

function parts({ positional, keywords, spread, spreadKeywords }: Arguments): Expression[] {
  return [...positional, ...keywords.map(([, value]) => value), spread ?? [], spreadKeywords ?? []].flat();
}

/** Jinja in the text of a lookup's argument is evaluated too. */
function embedded({ value }: NodeOf<'constant'>): Raw {
  return typeof value === 'string' ? authored(value) : value;
}

function isHostvars(node: Expression | undefined): boolean {
  return node?.kind === 'name' && node.name === 'hostvars';
}

function asksOwnMembership(member: Expression, list: Expression): boolean {
  const isNamed = (node: Expression, name: string): boolean => node.kind === 'name' && node.name === name;
  const group = list.kind === 'filter' && /^(default|d)$/.test(list.name) ? list.input : list;
  const isFixed = group.kind === 'attribute' || (group.kind === 'item' && group.key.kind === 'constant');
  return isFixed && isNamed(member, 'inventory_hostname') && isNamed(group.owner, 'groups');
}

/** Finds the variables, files and other hosts' values that some Jinja may read. */
export class Scan {
  private readonly site: Site;
  private readonly parsed: Parsed<Body | Expression>;
  private readonly origin: Position | undefined;
  private readonly use: TemplateUse;
  /** The names that `set` binds. Unlike a loop's, they may be read before that, as the project's own variables. */
  private readonly assigned = new Set<string>();
  private readonly settings = new Map<Node, { locals: Locals }>();
  /** Whether the project's variables are what a test in this template sees. */
  private decides: boolean;
  private readonly aliases = new Set<Binding>();

  constructor(site: Site, parsed: Parsed<Body | Expression>, origin: Position | undefined, use: TemplateUse = {}) {
    this.site = site;
    this.parsed = parsed;
    this.origin = origin;
    this.use = use;
    this.decides = !use.hasOwnVariables;
  }

  template(path: Path, outer: Locals = new Map()): void {
    const body = this.parsed.tree as Body;
    const locals = new Map(outer);
    walk(body, (node) => {
      if (node.kind === 'import') locals.set(node.alias, [undefined]);
      if (node.kind === 'from') for (const [, alias] of node.names) locals.set(alias, [undefined]);
      if (node.kind === 'call' && node.callee.kind === 'attribute') this.decides &&= !MUTATORS.has(node.callee.name);
      if (node.kind !== 'set') return;
      const { target, value } = node;
      // A list or dict that a template makes is usually one that it goes on to fill.
      const opaque =
        target.kind !== 'variable' || target.member !== undefined || value.kind === 'list' || value.kind === 'dict';
      const binding = { node: value, each: false, locals, opaque };
      this.settings.set(node, binding);
      for (const name of variablesOf(target)) {
        this.assigned.add(name);
        locals.set(name, [...(locals.get(name) ?? []), binding]);
      }
    });
    const [only] = body;
    if (body.length === 1 && only?.kind === 'output')
      this.expression(
        this.site,
        only.value,
        locals,
        path.map((value) => ({ value })),
      );
    else this.statements(this.site, body, locals);
  }

  condition(): void {
    this.expression({ ...this.site, members: undefined }, this.parsed.tree as Expression, new Map());
  }

  private at(span: Span): Position | undefined {
    return positionIn(this.parsed.text, span, this.origin);
  }

  /** Goes on with the side that a test settles on, or with both. A test is only asked if something rests on it. */
  private choose<T extends Expression | Body>(
    site: Site,
    test: Expression,
    locals: Locals,
    sides: [T, T | undefined],
    then: (side: T, site: Site) => void,
  ): void {
    const go = (holds: boolean | undefined, here: Site): void => {
      for (const [index, side] of sides.entries()) if (side && holds !== (index === 1)) then(side, here);
    };
    let matters = false;
    walk(
      sides.flatMap((side): readonly Node[] | Node => side ?? []),
      (node) => {
        matters ||=
          'file' in node || (node.kind === 'name' && (REACHING.has(node.name) || !isInertName(site, node.name)));
        return !matters;
      },
    );
    if (matters && this.decides) ask(site, (view) => decide(view, test, locals), String, go);
    else go(undefined, site);
  }

  private statements(site: Site, body: Body, locals: Locals): void {
    const whole = { ...site, members: undefined };
    const later = { ...site, members: [] };
    for (const node of body) {
      if (node.kind === 'output' || node.kind === 'do') this.expression(whole, node.value, locals);
      else if (node.kind === 'set') {
        Object.assign(this.settings.get(node) ?? {}, { locals });
        this.expression(later, node.value, locals);
      } else if (node.kind === 'block') this.statements(site, node.body, locals);
      else if (node.kind === 'if') {
        this.expression(later, node.test, locals);
        this.choose(site, node.test, locals, [node.body, node.otherwise], (body, here) =>
          this.statements(here, body, locals),
        );
      } else if (node.kind === 'for') {
        this.expression(later, node.items, locals);
        const binding = { node: node.items, each: true, locals, opaque: node.target.kind !== 'variable' };
        const inner = bound(bound(locals, ['loop'], undefined), variablesOf(node.target), binding);
        if (node.test) this.expression(later, node.test, inner);
        this.statements(site, [...node.body, ...node.otherwise], inner);
      } else if (node.kind === 'with') {
        for (const [, value] of node.bindings) this.expression(later, value, locals);
        const bind = (inner: Locals, [target, value]: readonly [Target, Expression]): Locals =>
          bound(inner, variablesOf(target), { node: value, each: false, locals, opaque: target.kind !== 'variable' });
        this.statements(site, node.body, node.bindings.reduce(bind, locals));
      } else if ('file' in node) {
        this.expression(whole, node.file, locals);
        withAll(
          whole,
          (possible) => possible.ofNode(node.file, locals),
          (names, here) => {
            for (const name of names)
              followTemplateFile(here, name, this.at(node), {
                ...this.use,
                syntax: { ...this.parsed.syntax, readsHeader: false, literalBackslashes: false },
                locals,
                hasOwnVariables: !this.decides,
              });
          },
        );
      }
    }
  }

  /** `keys` lead from the expression's value to the part of it that is read. */
  private expression(site: Site, node: Expression, locals: Locals, keys: readonly Key[] = []): void {
    const whole = { ...site, members: undefined };
    const all = (nodes: readonly (Expression | undefined)[], on: Site = whole): void => {
      for (const each of nodes) if (each) this.expression(on, each, locals);
    };
    lintExpression(site, node, keys, () => this.at(node));
    switch (node.kind) {
      case 'constant':
        return;
      case 'name':
        this.name(site, node, locals, keys);
        return;
      case 'attribute':
        this.expression(site, node.owner, locals, [{ value: node.name }, ...keys]);
        return;
      case 'item':
        all([node.key]);
        this.expression(site, node.owner, locals, [keyOf(node.key), ...keys]);
        return;
      case 'call':
        this.call(site, node, locals, keys);
        return;
      case 'filter':
        this.filter(site, node as NodeOf<'filter'>, locals, keys);
        return;
      case 'conditional':
        all([node.test], { ...site, members: [] });
        this.choose(site, node.test, locals, [node.value, node.otherwise], (side, here) =>
          this.expression(here, side, locals, keys),
        );
        return;
      case 'compare':
        this.compare(site, node, locals);
        return;
      case 'capture':
        this.statements(site, node.body, locals);
        return;
      case 'macro':
        all(node.parameters.map(({ fallback }) => fallback));
        this.statements(
          site,
          node.body,
          bound(locals, ['caller', ...node.parameters.map(({ name }) => name)], undefined),
        );
        return;
      default: {
        const inner = node.kind === 'test' ? { ...site, members: [] } : this.narrowed(site, keys);
        walk(node, (part: Node) => {
          if (part !== node) all([part as Expression], inner);
          return part === node;
        });
      }
    }
  }

  /** Where keys cannot be followed any further, they still tell which members are of interest. */
  private narrowed(site: Site, keys: readonly Key[], more: readonly string[] = []): Site {
    const names = [
      ...keys.flatMap((key) => ('value' in key && typeof key.value === 'string' ? [key.value] : [])),
      ...more,
    ];
    return names.length === 0 ? site : { ...site, members: [...new Set([...(site.members ?? []), ...names])] };
  }

  /** `'port' in hostvars[h]` reads that one key, and `name in secrets` no member: null stands for a key that none has. */
  private compare(site: Site, { first, rest }: NodeOf<'compare'>, locals: Locals): void {
    const whole = { ...site, members: undefined };
    this.expression(whole, first, locals);
    for (const [operator, side] of rest) {
      const members = operator.endsWith('in') ? (first.kind === 'constant' ? [String(first.value)] : []) : undefined;
      const isOfVariable = members && rest.length === 1 && side.kind === 'name' && !REACHING.has(side.name);
      if (!(members && asksOwnMembership(first, side)))
        this.expression(
          { ...site, members },
          side,
          locals,
          isOfVariable ? [{ value: first.kind === 'constant' ? first.value : null }] : [],
        );
    }
  }

  private subject(key: Key, locals: Locals): Subject {
    return 'value' in key ? () => [key.value] : (possible) => possible.ofNode(key.node, locals);
  }

  private name(site: Site, node: NodeOf<'name'>, locals: Locals, keys: readonly Key[]): void {
    const { name } = node;
    const at = this.at(node);
    if (name === 'groups' && !locals.has(name)) lintGroup(site, keys, at);
    const subjects = (): Subject[] => keys.map((key) => this.subject(key, locals));
    for (const binding of locals.get(name) ?? []) {
      if (!binding || keys.length === 0 || this.aliases.has(binding)) continue;
      this.aliases.add(binding);
      if (binding.each || binding.opaque || keys.every((key) => 'value' in key))
        this.expression(this.narrowed(site, keys), binding.node, binding.locals);
      else this.expression(site, binding.node, new Map([...locals, ...binding.locals]), keys);
      this.aliases.delete(binding);
    }
    if (locals.has(name) && !this.assigned.has(name)) return;
    const { loop } = site;
    if (loop && name === loopNameOf(loop)) {
      follow({ ...this.narrowed(site, keys), loop: undefined }, loop.loop?.terms ?? null, at);
    } else if (name === 'hostvars') {
      const [first] = keys;
      const isMethod = first && 'value' in first && ['items', 'values', 'keys'].includes(String(first.value));
      if (!first || isMethod) followHostvars({ ...site, members: site.members ?? [] }, () => [UNKNOWN], [], at);
      else followHostvars(site, subjects()[0] as Subject, subjects().slice(1), at);
    } else if (name === 'vars') followDynamicName(site, subjects()[0] ?? (() => [UNKNOWN]), at);
    else this.variable(site, name, keys, locals, at);
  }

  private variable(site: Site, name: string, keys: readonly Key[], locals: Locals, at: Position | undefined): void {
    const constants = (list: readonly Key[]): Scalar[] => {
      const end = list.findIndex((key) => 'node' in key);
      return (end < 0 ? list : list.slice(0, end)).map((key) => (key as { value: Scalar }).value);
    };
    const path = constants(keys);
    const [dynamic, ...rest] = keys.slice(path.length);
    const here = this.narrowed(site, keys.slice(path.length));
    if (!dynamic || isInertName(site, name)) followName(here, name, path, at);
    else {
      withAll(here, this.subject(dynamic, locals), (texts, branch) => {
        // A key that is a number comes here as text, and would not be found again.
        if (!texts.every((text) => isKnown(text) && !/^(-?[\d.]+|True|False)$/.test(text)))
          followName(branch, name, path, at);
        else for (const text of texts) followName(branch, name, [...path, text, ...constants(rest)], at);
      });
    }
  }

  private call(site: Site, node: NodeOf<'call'>, locals: Locals, keys: readonly Key[]): void {
    const { callee, args } = node;
    const [first, ...terms] = args.positional;
    const lookup = lookupName(node);
    for (const part of parts(args)) this.expression({ ...site, members: undefined }, part, locals);
    if (lookup !== undefined) {
      const subject: Subject = (possible) =>
        terms
          .flatMap((term) =>
            term.kind === 'constant' ? possible.ofRaw(embedded(term)) : possible.ofNode(term, locals),
          )
          .concat(args.spread ? [UNKNOWN] : []);
      walk(parts(args), (part) => part.kind !== 'constant' || follow(site, embedded(part), this.at(part)));
      followLookup(site, lookup, subject, new Map(args.keywords), locals, this.at(node));
    } else if (callee.kind !== 'attribute') this.expression(site, callee, locals);
    else if (callee.name === 'get' && first) this.expression(site, callee.owner, locals, [keyOf(first), ...keys]);
    else if (isHostvars(callee.owner)) this.expression(this.narrowed(site, keys), callee, locals);
    else this.expression(this.narrowed(site, keys), callee.owner, locals);
  }

  private filter(
    site: Site,
    { name: written, input, args }: NodeOf<'filter'>,
    locals: Locals,
    keys: readonly Key[],
  ): void {
    const name = shortName(written);
    const [first, ...others] = args.positional;
    const mapped = name === 'map' && first?.kind === 'constant' && first.value === 'extract';
    const [container, more] = mapped ? others : name === 'extract' ? args.positional : [];
    const whole = { ...site, members: undefined };
    if (isHostvars(container) && !locals.has('hostvars')) {
      const path = (more?.kind === 'list' || more?.kind === 'tuple' ? more.items : more ? [more] : []).map(keyOf);
      const subjects = path.map((key) => this.subject(key, locals));
      followHostvars(
        this.narrowed(site, keys),
        (possible) => possible.ofNode(input, locals),
        subjects,
        this.at(container as Expression),
      );
      for (const part of [input, more ?? []].flat()) this.expression(whole, part, locals);
    } else if (name === 'default' || name === 'd')
      for (const part of [input, ...parts(args)]) this.expression(site, part, locals, keys);
    else {
      const texts = BY_MEMBER.has(name)
        ? parts(args).flatMap((part) =>
            part.kind === 'constant' ? (String(part.value).match(/[A-Za-z_]\w*/g) ?? []) : [],
          )
        : [];
      this.expression(this.narrowed(site, keys, texts), input, locals);
      for (const part of parts(args)) this.expression(this.narrowed(site, keys), part, locals);
    }
  }
}
