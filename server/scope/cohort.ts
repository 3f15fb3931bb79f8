import type { Level, Play } from '#shared/playbook/model.ts';
import type { Project } from '#shared/project/project.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { playKey, withPlays } from '#shared/scope/plays.ts';
import { guessedGroupSecret } from '#shared/scope/refusals.ts';
import type { Grant } from '#shared/settings/schema.ts';
import type { Raw, RawDict } from '#shared/values/value.ts';
import type { Ladder } from '#shared/variables/ladder.ts';
import type { Layer } from '#shared/variables/layer.ts';
import type { Scopes } from '#shared/variables/scopes.ts';
import type { Assignment, Guess, Included, Joined } from './needs.ts';
import { holdsSecret, type Survey, type SurveyedPlay } from './survey.ts';

/** What a host's own tasks may change while it runs, and so what the inventory does not settle. */
export interface Changes {
  readonly assigned: ReadonlySet<string>;
  /** How each of those may be set. */
  readonly assignments: readonly Assignment[];
  readonly included: readonly Included[];
  /** The groups that `group_by` may put it in. */
  readonly groups: readonly string[];
  /** How it may come into each of those. */
  readonly joins: readonly Joined[];
  /** The paths that its tasks make in the controller's place. */
  readonly staged: readonly string[];
}

export function termsOf({ patterns }: SurveyedPlay): string[] {
  return patterns
    .flatMap((pattern) => pattern.split(/[,:\s]+/))
    .filter((term) => !term.startsWith('!'))
    .map((term) => term.replace(/^&/, ''));
}

export function joinsInto(play: SurveyedPlay, joins: readonly Joined[]): Joined[] {
  return joins.filter(({ name }) => termsOf(play).some((term) => fnmatch(name, term)));
}

/** Nothing if one of the ways to a thing is no guess. */
export function guessOf(ways: readonly { readonly guess?: Guess | undefined }[]): Guess | undefined {
  return ways.every(({ guess }) => guess) ? ways[0]?.guess : undefined;
}

/** Hosts that run the same plays with the same group variables, and can be worked out together. */
export class Cohort {
  readonly survey: Survey;
  readonly chosen: readonly SurveyedPlay[];
  readonly grants: readonly Grant[];
  readonly changes: Changes;
  readonly scopes: Scopes;
  /** Loaded for this cohort alone, since following an include adds to its play. */
  readonly plays: readonly Play[];
  /** The files that loading has read and nobody has yet taken note of, each with whether it is one of variables. */
  readonly read: Map<string, boolean> = new Map();
  /** Variables that may come to be during the run: those of included files and of groups that the host may join. */
  readonly possibleLayers: readonly Layer[];
  /** The values among those that only a guess leads to. */
  readonly guesses: Map<Raw, Guess> = new Map();
  /** Each play with the handlers that it has before any role is included. */
  readonly asLoaded: ReadonlyMap<Play, Play>;
  /** How many tasks have been followed. */
  visits = 0;
  private ladders = { host: '', byLevel: new Map<Level | undefined, Ladder>() };

  constructor(
    survey: Survey,
    chosen: readonly SurveyedPlay[],
    grants: readonly Grant[],
    changes: Changes,
    /** One of the hosts. */
    host: string,
  ) {
    this.survey = survey;
    this.chosen = chosen;
    this.grants = grants;
    this.changes = changes;
    const { project, inventory } = survey.revision;
    const noting: Project = {
      ...project,
      readYaml: (path) => this.read.set(path, false) && project.readYaml(path),
      readVariables: (path) => this.read.set(path, true) && project.readVariables(path),
    };
    this.scopes = survey.openScopes(withPlays(noting, survey.root, new Set(chosen.map(({ key }) => key))));
    const all = survey.load(this.scopes);
    this.plays = chosen.map((each) => all[survey.plays.indexOf(each)] as Play);
    this.asLoaded = new Map(this.plays.map((play) => [play, { ...play, handlers: [...play.handlers] }]));
    const own = inventory.groupNames(host);
    // A group's parents come with it.
    const brought = changes.joins.map((join) => ({
      ...join,
      groups: new Set(inventory.layersWith(host, survey.folders, [join.name]).map(({ group }) => group)),
    }));
    const joined = inventory
      .layersWith(host, survey.folders, changes.groups)
      .filter(({ group }) => group && group !== 'all' && !own.includes(group))
      .map((layer) => {
        const ways = brought.filter(({ groups }) => groups.has(layer.group));
        this.noteGuess(layer.values, guessOf(ways));
        return ways.some(({ exact }) => exact) ? layer : { ...layer, values: this.withoutSecrets(layer.values) };
      });
    const included = changes.included.map(({ path, under }) => {
      const values = project.readVariables(path);
      const layer = { name: 'include_vars', values: under === undefined ? values : new Map([[under, values]]) };
      this.noteGuess(layer.values, guessOf(changes.included.filter((each) => each.path === path)));
      return layer;
    });
    this.possibleLayers = [...joined, ...included];
  }

  /** Whether towline.yml grants these hosts their own secret of this name. */
  isGranted(name: string): boolean {
    return this.grants.some(({ from, secrets }) => from === undefined && secrets.some((glob) => fnmatch(name, glob)));
  }

  private noteGuess(values: RawDict, guess: Guess | undefined): void {
    if (guess) for (const raw of values.values()) this.guesses.set(raw, guess);
  }

  /** An empty group may be that of another inventory, such as production's, so a guess opens no vault of it. */
  private withoutSecrets(values: RawDict): RawDict {
    const isShut = (name: string, raw: Raw): boolean => holdsSecret(raw) && !this.isGranted(name);
    return new Map(
      [...values].map(([name, raw]) => [name, isShut(String(name), raw) ? guessedGroupSecret(String(name)) : raw]),
    );
  }

  surveyed(play: Play): SurveyedPlay {
    // A task that an earlier pass noted belongs to that pass's copy of the play.
    const same = ({ key }: SurveyedPlay): boolean => key === playKey(play.at, this.survey.root);
    return (this.chosen[this.plays.indexOf(play)] ?? this.chosen.find(same)) as SurveyedPlay;
  }

  /** With no level, what `hostvars` shows of the host. Only the last host's ladders are kept. */
  ladder(level: Level | undefined, host: string, folder: string): Ladder {
    if (this.ladders.host !== host) this.ladders = { host, byLevel: new Map() };
    this.scopes.playbookFolder = folder;
    const ladder = (level && this.ladders.byLevel.get(level)) ?? this.scopes.ladder(level, host);
    this.ladders.byLevel.set(level, ladder);
    return ladder;
  }
}
