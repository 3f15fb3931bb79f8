import type { Project } from '#shared/project/project.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import {
  CONNECTION_SECRET,
  connectionSecret,
  isFactName,
  moduleFact,
  peerSecret,
  unexported,
  unnamedPeerKey,
  waitingFor,
} from '#shared/scope/refusals.ts';
import { TowlineError } from '#shared/source/error.ts';
import { Templar, UndefinedError, WithheldError } from '#shared/templating/templar.ts';
import { LazyDict } from '#shared/values/lazy.ts';
import { type Raw, Secret, type Value, Withheld } from '#shared/values/value.ts';
import { factKey } from '#shared/variables/host-state.ts';
import type { Scopes } from '#shared/variables/scopes.ts';
import type { Analysis } from './analysis.ts';
import { isInert } from './survey.ts';
import { holdsVolatile, isOfTheRun } from './view.ts';

const FACTS = 'ansible_facts.';
/** It may hold a proxy's password, so no glob takes it along. */
const ENVIRONMENT = /^ansible_(facts\.)?env$/;
/** Only what `setup` gathers is reported. */
const MODULE_FACTS = /^(packages|services|getent_\w+|mount_points|(tcp|udp)_listen)$/;
const MAX_DEPTH = 20;

/** What one evaluation has come across. */
interface Trail {
  readonly granted: boolean;
  readonly refusal: Withheld;
  secret: boolean;
  /** It has read something that a host reported. */
  reported: boolean;
  depth: number;
}

function unevaluable(owner: string, key: string, why: string): Withheld {
  return new Withheld(
    `hostvars['${owner}'].${key} cannot be worked out on the server: ${why}`,
    `Set it with set_fact on ${owner} under another name, and export that in towline.yml.`,
  );
}

/** Hosts' variables as other hosts may see them: evaluated for their owner, with what it has reported. */
export class PeerValues {
  private readonly analysis: Analysis;
  private readonly passwordFile: (path: string, update: (stored: string | undefined) => string) => string;
  private readonly isPasswordFile: (path: string) => boolean;
  private readonly scopes: Scopes;
  private readonly known = new Map<string, Raw | undefined>();

  constructor(
    analysis: Analysis,
    passwordFile: (path: string, update: (stored: string | undefined) => string) => string,
    isPasswordFile: (path: string) => boolean,
  ) {
    this.analysis = analysis;
    this.passwordFile = passwordFile;
    this.isPasswordFile = isPasswordFile;
    this.scopes = analysis.survey.openScopes(analysis.survey.revision.project);
  }

  isSilent(owner: string): boolean {
    const { survey } = this.analysis;
    return !survey.isLocal(owner) && !survey.setting.reports.reported().has(owner);
  }

  /** Whether the owner's tasks may give a variable another value than the one that its peers are sent. */
  isOutranked(owner: string, key: string, folder: string): boolean {
    const { inventory } = this.analysis.survey.revision;
    return this.analysis.sets(owner, key) && inventory.layers(owner, folder).some(({ values }) => values.has(key));
  }

  /** The keys of a host that a glob matches. */
  keysOf(owner: string, glob: string, folder: string): string[] {
    const { setting, revision } = this.analysis.survey;
    this.scopes.playbookFolder = folder;
    const facts = /^(\*|ansible_)/.test(glob)
      ? setting.reports.factNames().flatMap((name) => [`ansible_${name.replace(/^ansible_/, '')}`, FACTS + name])
      : [];
    const own = revision.inventory.layers(owner, folder).flatMap(({ values }) => [...values.keys()].map(String));
    const all = new Set([...own, ...facts, ...revision.settings.exports]);
    return [...all].filter((key) => fnmatch(key, glob) && !CONNECTION_SECRET.test(key) && !ENVIRONMENT.test(key));
  }

  /** Data, a Secret if it is one and is `granted`, a Withheld, or nothing if the owner does not have it. */
  value(owner: string, key: string, folder: string, granted: boolean): Raw | undefined {
    const name = `${owner}\0${key}\0${folder}\0${granted}`;
    return this.known.getOrInsertComputed(name, () => this.workOut(owner, key, folder, granted));
  }

  private workOut(owner: string, key: string, folder: string, granted: boolean): Raw | undefined {
    const trail: Trail = { granted, refusal: peerSecret(owner, key), secret: false, reported: false, depth: 0 };
    this.scopes.playbookFolder = folder;
    try {
      const value = this.read(owner, key, trail);
      if (value === undefined || !trail.secret) return value;
      return trail.reported
        ? unevaluable(owner, key, 'it mixes a secret with what a host reports')
        : new Secret(() => value);
    } catch (error) {
      if (error instanceof WithheldError) return error.withheld;
      if (error instanceof UndefinedError) return undefined;
      if (error instanceof TowlineError)
        return unevaluable(owner, key, 'it needs something that only that host has, or has a fault');
      throw error;
    }
  }

  private fact(owner: string, name: string): Value | undefined {
    if (MODULE_FACTS.test(name)) return moduleFact(owner, name);
    return this.isSilent(owner) ? waitingFor(owner) : this.analysis.survey.setting.reports.fact(name).get(owner);
  }

  /** What the inventory does not define, and so is the owner's to tell. */
  private reported(owner: string, key: string): Value | undefined {
    const { setting, revision } = this.analysis.survey;
    if (key === 'ansible_facts')
      return new LazyDict(
        () => setting.reports.factNames(),
        (name) => this.fact(owner, String(name)),
      );
    if (key.startsWith(FACTS)) {
      const name = key.slice(FACTS.length);
      const fact = this.fact(owner, name);
      // A `cacheable` set_fact is among the facts too.
      return fact === undefined && this.analysis.sets(owner, name) ? this.reported(owner, name) : fact;
    }
    const isSet = this.analysis.sets(owner, key);
    if (isSet && revision.settings.exports.includes(key)) {
      const sent = setting.reports.exports().get(owner);
      return sent ? sent.get(key) : waitingFor(owner);
    }
    if (MODULE_FACTS.test(key) && !isSet) return moduleFact(owner, key);
    if (isSet || (isOfTheRun(key) && !isFactName(key))) return unexported(owner, key);
    return isFactName(key) ? this.fact(owner, factKey(key)) : undefined;
  }

  private read(owner: string, key: string, trail: Trail): Value | undefined {
    const raw = this.definition(owner, key, trail);
    if (raw === undefined || raw instanceof Withheld || isInert(raw)) return raw as Value | undefined;
    if (++trail.depth > MAX_DEPTH) throw new TowlineError('hostvars refer to each other without end');
    const value = this.templar(owner, trail).finalize(raw);
    trail.depth--;
    return value;
  }

  private definition(owner: string, key: string, trail: Trail): Raw | undefined {
    if (CONNECTION_SECRET.test(key)) return connectionSecret(key);
    const raw = key === 'ansible_facts' ? undefined : this.scopes.ladder(undefined, owner).get(key);
    if (holdsVolatile(raw)) throw new TowlineError('this changes at each evaluation');
    if (raw !== undefined) return raw;
    const told = this.reported(owner, key);
    trail.reported ||= told !== undefined || isOfTheRun(key) || this.analysis.sets(owner, key);
    return told;
  }

  /** Once a reported value is in hand, it could choose what is read next. So no file or other host's variable may be. */
  private templar(owner: string, trail: Trail): Templar {
    const { survey } = this.analysis;
    const { inventory } = survey.revision;
    const project = survey.sealed;
    const steady = <T>(work: () => T): T => {
      if (trail.reported) throw new TowlineError('what a host reports cannot choose this');
      return work();
    };
    const onSecret = (): void => {
      if (!trail.granted) throw new WithheldError(trail.refusal);
      trail.secret = true;
    };
    const entry = (host: string): Value =>
      new LazyDict(
        () => {
          throw new WithheldError(unnamedPeerKey(host, undefined));
        },
        (key) =>
          host === owner || isOfTheRun(String(key))
            ? this.read(host, String(key), trail)
            : steady(() => this.read(host, String(key), trail)),
      );
    const hostvars = new LazyDict(
      () => inventory.hosts,
      (host) => (inventory.has(String(host)) ? entry(String(host)) : undefined),
    );
    const sendable = (path: string): string => {
      if (!survey.mayName(path)) throw new TowlineError('this file is never sent to hosts');
      if (this.isPasswordFile(path)) onSecret();
      return path;
    };
    const guarded: Project = {
      ...project,
      readFile: (path) => steady(() => project.readFile(sendable(path))),
      readText: (path) => steady(() => project.readText(sendable(path))),
    };
    const ladder = this.scopes.ladder(undefined, owner);
    const passwordFile: typeof this.passwordFile = (path, update) => {
      onSecret();
      return steady(() => this.passwordFile(path, update));
    };
    const setting = {
      ...this.scopes.templar(ladder, undefined).setting,
      project: guarded,
      onSecret,
      outside: { ...survey.outside, passwordFile },
    };
    return new Templar(
      {
        get: (name) => (name === 'hostvars' ? hostvars : this.definition(owner, name, trail)),
        names: () => ladder.names(),
      },
      setting,
    );
  }
}
