import type { Level, Play } from '#shared/playbook/model.ts';
import type { Project } from '#shared/project/project.ts';
import { playKey, withPlays } from '#shared/scope/plays.ts';
import type { Grant } from '#shared/settings/schema.ts';
import type { Ladder } from '#shared/variables/ladder.ts';
import type { Layer } from '#shared/variables/layer.ts';
import type { Scopes } from '#shared/variables/scopes.ts';
import type { Assignment, Included } from './needs.ts';
import type { Survey, SurveyedPlay } from './survey.ts';

/** What a host's own tasks may change while it runs, and so what the inventory does not settle. */
export interface Changes {
  readonly assigned: ReadonlySet<string>;
  /** How each of those may be set. */
  readonly assignments: readonly Assignment[];
  readonly included: readonly Included[];
  /** The groups that `group_by` may put it in. */
  readonly groups: readonly string[];
  /** The paths that its tasks make in the controller's place. */
  readonly staged: readonly string[];
}

/** Hosts that run the same plays with the same group variables, and can be worked out together. */
export class Cohort {
  readonly scopes: Scopes;
  /** Loaded for this cohort alone, since following an include adds to its play. */
  readonly plays: readonly Play[];
  /** The files that loading has read and nobody has yet taken note of, each with whether it is one of variables. */
  readonly read: Map<string, boolean> = new Map();
  /** Variables that may come to be during the run: those of included files and of groups that the host may join. */
  readonly possibleLayers: readonly Layer[];
  /** Each play with the handlers that it has before any role is included. */
  readonly asLoaded: ReadonlyMap<Play, Play>;
  /** How many tasks have been followed. */
  visits = 0;
  private ladders = { host: '', byLevel: new Map<Level | undefined, Ladder>() };

  constructor(
    readonly survey: Survey,
    readonly chosen: readonly SurveyedPlay[],
    readonly grants: readonly Grant[],
    readonly changes: Changes,
    /** One of the hosts. */
    host: string,
  ) {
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
    const joined = inventory
      .layersWith(host, survey.folders, changes.groups)
      .filter(({ group }) => group && group !== 'all' && !own.includes(group));
    const included = changes.included.map(({ path, under }) => {
      const values = project.readVariables(path);
      return { name: 'include_vars', values: under === undefined ? values : new Map([[under, values]]) };
    });
    this.possibleLayers = [...joined, ...included];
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
