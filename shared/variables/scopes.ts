import type { Config } from '../config/config.ts';
import { type Inventory, LOCAL_NAMES } from '../inventory/inventory.ts';
import { findInProject } from '../lookups/search.ts';
import { asList, itemsAt } from '../playbook/keywords.ts';
import type { Loading } from '../playbook/loading.ts';
import { type Level, type Play, playOf, type Role } from '../playbook/model.ts';
import type { TagSelection } from '../playbook/tags.ts';
import type { Project } from '../project/project.ts';
import { str } from '../python/repr.ts';
import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Outside, TemplateSetting } from '../templating/setting.ts';
import { Templar, UndefinedError } from '../templating/templar.ts';
import { LazyDict, markPartial } from '../values/lazy.ts';
import { Deferred, isScalar, type Raw, type RawDict, type Scalar, type Value } from '../values/value.ts';
import { connectionDefaults } from './connection.ts';
import { HostState } from './host-state.ts';
import { Ladder } from './ladder.ts';
import type { Layer } from './layer.ts';
import { hostMagic, playMagic, roleMagic, runMagic, searchPathOf, taskMagic } from './magic.ts';
import { nestedVars } from './nesting.ts';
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
  let value = cache.get(key);
  if (value === undefined) {
    value = make();
    cache.set(key, value);
  }
  return value;
}

/** A host's own layers, by their rung. */
interface HostLayers {
  readonly facts: readonly Layer[];
  readonly learnt: readonly Layer[];
  readonly top: readonly Layer[];
}

const NO_LAYERS: readonly Layer[] = [];

/** The precedence ladder: which variables are in force for any level of a playbook on any host. */
export class Scopes implements Loading {
  private readonly sources: ScopeSources;
  readonly project: Project;
  readonly config: Config;
  readonly options: ScopeOptions;
  inventory: Inventory;
  progress: PlayProgress | undefined;
  onFault: Loading['onFault'];
  /** The folder of the current play's playbook, whose `group_vars` and `host_vars` count. */
  playbookFolder: string;
  private readonly noHost: HostLayers;
  private readonly hosts = new Map<string, HostLayers & { state: HostState }>();
  private readonly plays = new WeakMap<Play, { magic: Layer; prompted: Layer }>();
  private readonly exports = new WeakMap<Play, { count: number; defaults: Layer[]; vars: Layer[] }>();
  private readonly roles = new WeakMap<Role, RoleLayers & { magic: Layer }>();
  private readonly varsFiles = new WeakMap<Play, Map<string, Layer>>();

  constructor(sources: ScopeSources, playbookFolder: string) {
    this.sources = sources;
    ({ project: this.project, config: this.config, options: this.options, inventory: this.inventory } = sources);
    this.playbookFolder = playbookFolder;
    this.noHost = { facts: [], learnt: [], top: [...sources.extraVars, runMagic(this)] };
  }

  private host(name: string): HostLayers & { state: HostState } {
    return cached(this.hosts, name, () => {
      const state = new HostState();
      const facts = this.config.flag('INJECT_FACTS_AS_VARS') ? [state.facts, state.namespace] : [state.namespace];
      return { facts, learnt: [state.included, state.set], top: [...this.noHost.top, hostMagic(this, name)], state };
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
    const { facts, learnt, top } = host === undefined ? this.noHost : this.host(host);
    const inventory: readonly Layer[] =
      host === undefined ? NO_LAYERS : this.inventory.layers(host, this.playbookFolder);
    if (!level) return this.stack(inventory.concat(facts, learnt, top));
    const nested = nestedVars(level);
    if (level.kind === 'playbook') return this.stack(nested.play.concat(top));

    const play = playOf(level);
    const { magic, prompted } = this.play(play);
    const shown = this.exportsOf(play);
    const { role } = level;
    const inRole = role && cached(this.roles, role, () => ({ ...roleLayers(role), magic: roleMagic(role) }));
    const lower = shown.defaults.concat(inRole?.defaults ?? NO_LAYERS, inventory, facts, nested.play, prompted);
    for (const { raw, at } of itemsAt(play.keywords, 'vars_files')) {
      const strict = level.kind === 'task' && host !== undefined && this.state(host).facts.values.has('module_setup');
      const known = (): Ladder => this.stack(lower.concat(learnt, top, magic), level, host);
      lower.push(...this.readVarsFile(play, raw, at, known, strict));
    }
    const layers = lower.concat(
      shown.vars,
      inRole?.vars ?? NO_LAYERS,
      nested.task,
      learnt,
      inRole?.params ?? NO_LAYERS,
      nested.include,
      top,
      magic,
      inRole?.magic ?? NO_LAYERS,
      taskMagic(level),
    );
    return this.stack(layers, level, host);
  }

  private stack(layers: readonly Layer[], level?: Level, host?: string): Ladder {
    const { config } = this;
    const given = new Ladder(layers, config.mergesDicts);
    return level && host !== undefined ? given.onto(connectionDefaults({ config, host, level, given })) : given;
  }

  /** Evaluates against a ladder, with files sought from `level`. What it reads of secrets is noted in `secrecy`. */
  templar(ladder: Ladder, level: Level | undefined, secrecy: Secrecy = { secret: false }): Templar {
    const setting: TemplateSetting = {
      project: this.project,
      outside: this.sources.outside,
      config: (name) => this.config.get(name),
      matchHosts: (pattern) => this.inventory.match(pattern),
      searchPath: level && level.kind !== 'playbook' ? searchPathOf(level) : [this.playbookFolder],
      onSecret(value): void {
        secrecy.secret = true;
        secrecy.read ??= new Set();
        secrecy.read.add(value);
      },
      warn: (message, at) => this.sources.warn(message, at, secrecy.secret),
    };
    const own = (from: Ladder, name: string): Raw | undefined =>
      name === 'hostvars' ? this.hostvars(secrecy) : from.get(name);
    const names = (from: Ladder = ladder): string[] => [...from.names(), 'hostvars'];
    const all = (from: Ladder): RawDict =>
      new Map(names(from).map((name) => [name, new Deferred(() => own(from, name))]));
    // Ansible copies `vars` before the task starts, so it has no item and nothing that the task itself has set.
    const get = (name: string): Raw | undefined => (name === 'vars' ? all(ladder.base ?? ladder) : own(ladder, name));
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
