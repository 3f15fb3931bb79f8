import type { Config } from '../config/config.ts';
import { type Inventory, LOCAL_NAMES } from '../inventory/inventory.ts';
import { findInProject } from '../lookups/search.ts';
import { asList, itemsAt } from '../playbook/keywords.ts';
import type { Loading } from '../playbook/loading.ts';
import { ancestry, isInclude, type Level, type Play, playOf, type Role } from '../playbook/model.ts';
import type { TagSelection } from '../playbook/tags.ts';
import type { Project } from '../project/project.ts';
import { str } from '../python/repr.ts';
import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Outside, TemplateSetting } from '../templating/setting.ts';
import { Templar, UndefinedError } from '../templating/templar.ts';
import { LazyDict, markPartial } from '../values/lazy.ts';
import { Deferred, isDict, isScalar, type Raw, type RawDict, type Scalar, type Value } from '../values/value.ts';
import { HostState } from './host-state.ts';
import { Ladder } from './ladder.ts';
import type { Layer } from './layer.ts';
import { connectionDefaults, hostMagic, playMagic, roleMagic, runMagic, searchPathOf, taskMagic } from './magic.ts';
import { exported, type RoleLayers, roleLayers } from './role-layers.ts';

export interface ScopeOptions extends TagSelection {
  readonly check: boolean;
  readonly diff: boolean;
  readonly verbosity: number;
  readonly limit?: string | undefined;
}

export const DEFAULT_OPTIONS: ScopeOptions = { check: false, diff: false, verbosity: 0, tags: ['all'], skipTags: [] };

export interface ScopeSources {
  readonly project: Project;
  readonly config: Config;
  readonly inventory: Inventory;
  readonly extraVars: readonly Layer[];
  readonly outside: Outside;
  readonly options: ScopeOptions;
  /** Another host's `hostvars` entry, where it is not to be worked out from the inventory. */
  readonly peer?: ((host: string, open: (secret: Raw) => Value) => Value | undefined) | undefined;
  warn(message: string, at: Position | undefined, secret: boolean): void;
}

/** The play under way, for `ansible_play_hosts` and its relatives. */
interface PlayProgress {
  readonly name: string;
  readonly all: string[];
  standing(): string[];
  batch(): string[];
}

/** Remembers whether evaluation has read a secret. */
export interface Secrecy {
  secret: boolean;
  /** The secrets themselves. */
  read?: Set<Raw>;
}

function cached<K, V>(cache: { get(key: K): V | undefined; set(key: K, value: V): unknown }, key: K, make: () => V): V {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

function varsOf({ keywords }: Level, name: string): Layer[] {
  const values = keywords.get('vars');
  return isDict(values) ? [{ name, values }] : [];
}

/** The precedence ladder: which variables are in force for any level of a playbook on any host. */
export class Scopes implements Loading {
  readonly project: Project;
  readonly config: Config;
  readonly options: ScopeOptions;
  inventory: Inventory;
  progress: PlayProgress | undefined;
  onFault: Loading['onFault'];
  /** The folder of the current play's playbook, whose `group_vars` and `host_vars` count. */
  playbookFolder: string;
  private readonly magic: Layer;
  private readonly hosts = new Map<string, { state: HostState; magic: Layer }>();
  private readonly plays = new WeakMap<Play, { magic: Layer; prompted: Layer }>();
  private readonly exports = new WeakMap<Play, { count: number; defaults: Layer[]; vars: Layer[] }>();
  private readonly roles = new WeakMap<Role, RoleLayers & { magic: Layer }>();
  private readonly varsFiles = new WeakMap<Play, Map<string, Layer>>();

  constructor(
    private readonly sources: ScopeSources,
    playbookFolder: string,
  ) {
    ({ project: this.project, config: this.config, options: this.options, inventory: this.inventory } = sources);
    this.playbookFolder = playbookFolder;
    this.magic = runMagic(this);
  }

  private host(name: string): { state: HostState; magic: Layer } {
    return cached(this.hosts, name, () => {
      const state = new HostState();
      return { state, magic: hostMagic(this, name) };
    });
  }

  private play(play: Play): { magic: Layer; prompted: Layer } {
    return cached(this.plays, play, () => ({
      magic: playMagic(this, play),
      prompted: { name: 'vars_prompt', values: new Map() },
    }));
  }

  state(host: string): HostState {
    return this.host(host).state;
  }

  /** Where the answers to a play's `vars_prompt` go. */
  prompted(play: Play): RawDict {
    return this.play(play).prompted.values;
  }

  private exportsOf(play: Play): { defaults: Layer[]; vars: Layer[] } {
    if (this.exports.get(play)?.count !== play.roles.length) this.exports.delete(play);
    return cached(this.exports, play, () => ({
      count: play.roles.length,
      defaults: play.roles.flatMap((role) => exported(role, 'defaults')),
      vars: play.roles.flatMap((role) => exported(role, 'vars')),
    }));
  }

  /** The first of an entry's files that exists. A name that needs what is not yet known is left for later. */
  private readVarsFile(play: Play, raw: Raw, at: Position | undefined, ladder: () => Ladder, strict: boolean): Layer[] {
    let names: string[];
    try {
      const given = typeof raw === 'string' ? raw : this.templar(ladder(), play).finalize(raw);
      names = asList(given).map((name) => str(name as Value));
    } catch (error) {
      if (error instanceof UndefinedError && !strict) return [];
      throw error;
    }
    const known = cached(this.varsFiles, play, () => new Map<string, Layer>());
    return [
      cached(known, names.join('\n'), () => {
        const path = names.map((name) => findInProject(this.project.files, [play.folder], 'vars', name)).find(Boolean);
        if (!path) throw new TowlineError(`vars file ${names.join(', ')} was not found`, { at });
        return { name: 'vars_files', values: this.project.readVariables(path) };
      }),
    ];
  }

  /** With no level, what `hostvars` shows of a host. With no host, what is known before the run. */
  ladder(level: Level | undefined, host?: string): Ladder {
    const own = host === undefined ? undefined : this.host(host);
    const injected = own && this.config.flag('INJECT_FACTS_AS_VARS') ? [own.state.facts] : [];
    const facts = own ? [...injected, own.state.namespace] : [];
    const inventory = host === undefined ? [] : [...this.inventory.layers(host, this.playbookFolder), ...facts];
    const learnt = own ? [own.state.included, own.state.set] : [];
    const top = [...this.sources.extraVars, this.magic, ...(own ? [own.magic] : [])];
    const make = (layers: Layer[]): Ladder => new Ladder(layers, this.config.mergesDicts);
    if (!level) return make([...inventory, ...learnt, ...top]);

    const levels = ancestry(level).reverse();
    const imports = levels.filter(({ kind }) => kind === 'playbook').reverse();
    const imported = imports.flatMap((each) => varsOf(each, 'import_playbook vars'));
    if (level.kind === 'playbook') return make([...imported, ...top]);

    const play = playOf(level);
    const { magic, prompted } = this.play(play);
    const shown = this.exportsOf(play);
    const { role } = level;
    const inRole = role && cached(this.roles, role, () => ({ ...roleLayers(role), magic: roleMagic(role) }));
    const given = (name: string): Raw | undefined => make(layers.slice(1)).get(name);
    const layers: Layer[] = [
      ...(host === undefined ? [] : [connectionDefaults(this, host, level, given)]),
      ...shown.defaults,
      ...(inRole?.defaults ?? []),
      ...inventory,
      ...varsOf(play, 'play vars'),
      ...imported,
      prompted,
    ];
    const strict = level.kind === 'task' && own?.state.facts.values.has('module_setup') === true;
    for (const { raw, at } of itemsAt(play.keywords, 'vars_files')) {
      layers.push(...this.readVarsFile(play, raw, at, () => make([...layers, ...learnt, ...top, magic]), strict));
    }
    const below = levels.filter(({ kind }) => kind === 'block' || kind === 'include' || kind === 'task');
    layers.push(
      ...shown.vars,
      ...(inRole?.vars ?? []),
      ...below.flatMap((each) => (isInclude(each) ? [] : varsOf(each, `${each.kind} vars`))),
      ...learnt,
      ...(inRole?.params ?? []),
      ...below.flatMap((each) => (isInclude(each) ? varsOf(each, 'include params') : [])),
      ...top,
      magic,
      ...(inRole ? [inRole.magic] : []),
      taskMagic(level),
    );
    return make(layers);
  }

  /** Evaluates against a ladder, with files sought from `level`. What it reads of secrets is noted in `secrecy`. */
  templar(ladder: Ladder, level: Level | undefined, secrecy: Secrecy = { secret: false }): Templar {
    const folder = this.playbookFolder;
    const setting: TemplateSetting = {
      project: this.project,
      outside: this.sources.outside,
      config: (name) => this.config.get(name),
      matchHosts: (pattern) => this.inventory.match(pattern),
      get searchPath(): readonly string[] {
        return level && level.kind !== 'playbook' ? searchPathOf(level) : [folder];
      },
      onSecret(value): void {
        secrecy.secret = true;
        secrecy.read ??= new Set();
        secrecy.read.add(value);
      },
      warn: (message, at) => this.sources.warn(message, at, secrecy.secret),
    };
    const own = (name: string): Raw | undefined => (name === 'hostvars' ? this.hostvars(secrecy) : ladder.get(name));
    const names = (): string[] => [...ladder.names(), 'hostvars'];
    const all = (): RawDict => new Map(names().map((name) => [name, new Deferred(() => own(name))]));
    const get = (name: string): Raw | undefined => (name === 'vars' ? all() : own(name));
    return new Templar({ get, names, origin: (name) => ladder.origin(name) }, setting);
  }

  evaluate(raw: Raw, level: Level | undefined): Value {
    return isScalar(raw) ? raw : this.templar(this.ladder(level), level).finalize(raw);
  }

  /** Each host's variables, evaluated in that host's own context. */
  private hostvars(secrecy: Secrecy): Value {
    const { inventory } = this;
    const exists = (host: Scalar): host is string =>
      typeof host === 'string' && (inventory.has(host) || LOCAL_NAMES.includes(host));
    const entry = (host: string): Value => {
      const open = (secret: Raw): Value => this.templar(this.ladder(undefined), undefined, secrecy).resolve(secret);
      const shipped = this.sources.peer?.(host, open);
      // With `delegate_facts`, this run's own tasks set variables of a host that it knows nothing else of.
      const given = this.hosts.get(host)?.state.set.values;
      if (shipped !== undefined && !given?.size) return shipped;
      const ladder = this.ladder(undefined, host);
      const templar = this.templar(ladder, undefined, secrecy);
      if (shipped instanceof Map) {
        return new LazyDict(
          () => [...shipped.keys(), ...(given?.keys() ?? [])],
          (name) => (given?.has(name) ? templar.variable(String(name)) : shipped.get(name)),
        );
      }
      const holds = (name: Scalar): boolean => typeof name === 'string' && ladder.get(name) !== undefined;
      return new LazyDict(
        () => [...ladder.names()].filter((name) => name !== 'omit'),
        (name) => (holds(name) ? templar.variable(String(name)) : undefined),
        holds,
      );
    };
    return new LazyDict(
      () => inventory.hosts,
      (host) => (exists(host) ? (this.sources.peer ? markPartial(entry(host)) : entry(host)) : undefined),
      exists,
    );
  }
}
