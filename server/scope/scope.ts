import { relative } from 'node:path';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { isInside, portablePath } from '#shared/scope/paths.ts';
import { TowlineError } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import type { Layer } from '#shared/variables/layer.ts';
import type { InventoryShape, RunArguments, WireLayer } from '#shared/wire/content.ts';
import { Analysis, type Outcome } from './analysis.ts';
import { type Finding, type Need, ofKind } from './needs.ts';
import { Parts, reasonOf } from './parts.ts';
import { PeerValues } from './peers.ts';
import type { Scope, ScopeSetting, Share } from './seam.ts';
import { type Shared, sharePeers } from './sharing.ts';
import { Survey } from './survey.ts';
import { toGlob, UNKNOWN } from './unknown.ts';

/** A share, with what `check` and `explain` tell of it. */
export interface ExplainedShare extends Share {
  readonly findings: readonly Finding[];
  /** Each file's path, with the reason for it. */
  readonly files: ReadonlyMap<string, string>;
}

export function findingsOf(needs: readonly Need[]): Finding[] {
  const answers = ofKind(needs, 'answers');
  const unanswered = ofKind(needs, 'unanswered').filter(({ topic }) => !answers.some((each) => each.answers(topic)));
  return [
    ...ofKind(needs, 'finding').map(({ finding }) => finding),
    ...unanswered.map(
      ({ topic, at, hint }): Finding => ({ level: 'warning', message: `no handler answers to '${topic}'`, at, hint }),
    ),
  ];
}

/** What each host receives of one revision. */
export class Shares {
  private readonly setting: ScopeSetting;
  readonly survey: Survey;
  readonly analysis: Analysis;
  private readonly values: PeerValues;
  private readonly made = new Map<string, ReturnType<Shares['pack']>>();
  private readonly shared = new Map<string, Shared>();
  private passwordGlobs: readonly string[] | undefined;

  constructor(setting: ScopeSetting) {
    this.setting = setting;
    this.survey = new Survey(setting);
    this.analysis = new Analysis(this.survey);
    this.values = new PeerValues(
      this.analysis,
      (path, update) => this.passwordFile(path, update),
      (path) => this.isPasswordFile(path),
    );
  }

  /** What is wrong with the revision, whichever host it is for. */
  findings(): Finding[] {
    return [...this.playFindings(), ...this.grantFindings()];
  }

  private grantFindings(): Finding[] {
    const { survey } = this;
    const { settings } = survey.revision;
    return settings.grants.flatMap((grant, index) => {
      const faults = {
        variables:
          grant.variables.length > 0 && grant.from === undefined && "'variables' grants nothing without 'from'",
        files:
          grant.files.length > 0 &&
          survey.filesGranted([grant]).length === 0 &&
          'this grant fits no file that may be sent',
      };
      return Object.entries(faults).flatMap(([key, message]): Finding[] =>
        message ? [{ level: 'warning', message, at: settings.at('grants', index, key) }] : [],
      );
    });
  }

  private playFindings(): Finding[] {
    const { plays, runsLocalhostPlays, revision } = this.survey;
    return plays.flatMap(({ play, localhost, hosts }): Finding[] => {
      const at = positionOf(play.keywords, 'hosts');
      if (hosts.size === 0) return [{ level: 'note', message: 'this play matches no host of the inventory', at }];
      if (!localhost) return [];
      if (runsLocalhostPlays)
        return [{ level: 'note', message: 'each host runs this play for itself, as localhost', at }];
      if (revision.settings.localhost_plays) return [{ level: 'note', message: 'no host runs this play', at }];
      const hint =
        "Add to towline.yml 'localhost_plays: each-host' to have every host run it, or 'localhost_plays: skip'.";
      return [{ level: 'error', message: 'this play is for a controller, and others are not', at, hint }];
    });
  }

  of(host: string, only?: ReadonlySet<string>): ExplainedShare {
    const { survey } = this;
    survey.revision.advance();
    const subjects = this.subjects(host);
    if (subjects.length === 0) return { content: null, plays: '', secrets: [], findings: [], files: new Map() };
    const grants = survey.grantsOf(host);
    const limit = [...grants, ...(only ? [only] : [])].map((each) => survey.idOf(each));
    const key = `${subjects.map(([, outcome]) => survey.idOf(outcome))} ${limit}`;
    const packed =
      this.made.get(key) ??
      this.pack(
        host,
        subjects.map(([, outcome]) => outcome),
        only,
        String(limit),
      );
    this.made.set(key, packed);
    const { parts, content, ...told } = packed;
    const layers = subjects.flatMap(([subject, outcome]) => this.layers(host, subject, outcome, parts));
    return { ...told, content: { ...content, layers } };
  }

  /** The names that a host runs plays under: its own, and that of the localhost whose plays each host runs. */
  private subjects(host: string): [name: string, outcome: Outcome][] {
    const { survey, analysis } = this;
    const locals = survey.runsLocalhostPlays ? survey.plays.flatMap(({ localhost }) => localhost ?? []) : [];
    return [...new Set([host, ...locals])]
      .map((name): [string, Outcome] => [name, analysis.of(name)])
      .filter(([, { plays }]) => plays.length > 0);
  }

  private pack(
    host: string,
    outcomes: readonly Outcome[],
    only: ReadonlySet<string> | undefined,
    limit: string,
  ): Omit<ExplainedShare, 'content'> & { parts: Parts; content: Omit<NonNullable<Share['content']>, 'layers'> } {
    const { survey } = this;
    const needs = outcomes.flatMap((outcome) => outcome.needs).sort((a, b) => Number(!b.guess) - Number(!a.guess));
    const grants = survey.grantsOf(host);
    const plays = survey.plays.filter((play) => outcomes.some((outcome) => outcome.plays.includes(play)));
    const parts = new Parts({
      plays: [...new Set(plays.map(({ key }) => key))],
      survey,
      needs,
      grants,
      only,
      isPasswordFile: (path) => this.isPasswordFile(path),
      passwordFile: (path, update) => this.passwordFile(path, update),
    });
    const read = ofKind(needs, 'peer');
    const peersKey = `${read.map((need) => survey.idOf(need))} ${limit}`;
    const shared = this.shared.getOrInsertComputed(peersKey, () => sharePeers(survey, this.values, read, grants, only));
    const secrets = [
      ...[...parts.secretUses].map(([name, because]) => ({ name, because })),
      ...[...shared.secrets].map(([name, why]) => ({ name, because: reasonOf(why, survey.root) })),
    ];
    return {
      parts,
      content: {
        run: this.run(parts),
        tree: parts.tree(),
        catalogue: parts.catalogue(),
        inventory: this.shape(),
        secrets: parts.secrets,
        peers: shared.peers,
      },
      plays: plays.map((play) => survey.plays.indexOf(play)).join(),
      secrets,
      findings: [...findingsOf(needs), ...shared.findings],
      files: parts.fileUses,
    };
  }

  private wire(layer: Layer, parts: Parts, more: Omit<WireLayer, 'name' | 'values'> = {}): WireLayer {
    const values = parts.marks.encode(layer.values);
    return this.survey.remember(values as object, JSON.stringify([layer.name, more]), () => ({
      name: layer.name,
      values,
      ...more,
    }));
  }

  private layers(host: string, subject: string, { changes }: Outcome, parts: Parts): WireLayer[] {
    const {
      root,
      folders,
      revision: { inventory },
    } = this.survey;
    const own = changes.groups.length > 0 ? inventory.groupNames(subject) : undefined;
    return inventory.layersWith(subject, folders, changes.groups).map((layer) => {
      const { group, playbookFolder } = layer;
      return this.wire(layer, parts, {
        ...(playbookFolder !== undefined && { playbookFolder: relative(root, playbookFolder) }),
        ...(own && group && group !== 'all' && !own.includes(group) && { group }),
        ...(subject !== host && { host: subject }),
      });
    });
  }

  private run(parts: Parts): RunArguments {
    const { survey } = this;
    const { snapshot, settings, extraVars, config } = survey.revision;
    const extraVariables = extraVars.map((layer) => this.wire(layer, parts));
    return survey.remember(survey, `run ${extraVariables.map((layer) => survey.idOf(layer))}`, () => ({
      playbooks: snapshot.playbooks,
      config: snapshot.config,
      inventories: snapshot.inventories,
      tags: [...new Set([...snapshot.tags, ...config.list('TAGS_RUN')])],
      skipTags: [...survey.options.skipTags],
      extraVariables,
      rules: {
        restore: settings.restore,
        repeat: settings.repeat,
        delegateLocally: settings.delegate_locally,
        pipes: settings.pipes,
        exports: settings.exports,
        pythonModules: settings.python_modules,
      },
    }));
  }

  private shape(): InventoryShape {
    const { graph } = this.survey.revision.inventory;
    const names = (members: Iterable<{ name: string }>): string[] => Array.from(members, ({ name }) => name);
    return this.survey.remember(graph, 'shape', () => ({
      hosts: [...graph.hosts.keys()],
      groups: [...graph.groups.values()].map(({ name, hosts, children }) => ({
        name,
        hosts: names(hosts),
        children: names(children),
      })),
    }));
  }

  private passwordFile(path: string, update: (stored: string | undefined) => string): string {
    return this.setting.passwordFile(portablePath(path, this.survey.root), update);
  }

  /** By any host's lookup, or by that lookup with another name in the host's place: a host that has gone leaves its file. */
  private isPasswordFile(path: string): boolean {
    const { survey, analysis } = this;
    this.passwordGlobs ??= [
      ...new Set(
        [...survey.revision.inventory.hosts, 'localhost'].flatMap((host) => {
          const outcome = analysis.of(host);
          const paths = survey.remember(outcome, 'passwords', () =>
            ofKind(outcome.needs, 'password').map((need) => need.path),
          );
          const general = (each: string): string =>
            each
              .slice(survey.root.length)
              .split('/')
              .map((part) => (part === host ? UNKNOWN : part))
              .join('/');
          return paths.filter((each) => isInside(survey.root, each)).map((each) => toGlob(survey.root + general(each)));
        }),
      ),
    ];
    const globs = this.passwordGlobs;
    return survey.remember(globs, path, () => globs.some((glob) => fnmatch(path, glob)));
  }
}

/** Refuses the project at the first error that `towline check` would tell, and passes its warnings on. */
export function openScope(setting: ScopeSetting): Scope {
  const shares = new Shares(setting);
  const seen = new Set<readonly Finding[] | string>();
  function heed(findings: readonly Finding[]): void {
    if (seen.has(findings)) return;
    for (const { level, message, at, hint } of findings) {
      if (level === 'error') throw new TowlineError(message, { at, hint });
      const key = `${at?.file}:${at?.line} ${message}`;
      if (level === 'warning' && !seen.has(key)) setting.warn(hint ? `${message}. ${hint}` : message, at);
      seen.add(key);
    }
    seen.add(findings);
  }
  heed(shares.findings());
  return {
    share(host, only) {
      const { content, plays, secrets, findings } = shares.of(host, only);
      heed(findings);
      return { content, plays, secrets };
    },
  };
}
