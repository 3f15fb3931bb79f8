import { basename, extname } from 'node:path';
import { itemsAt } from '#shared/playbook/keywords.ts';
import { ancestry } from '#shared/playbook/model.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { repr } from '#shared/python/repr.ts';
import type { Scopes } from '#shared/variables/scopes.ts';
import { type Changes, Cohort, joinsInto, termsOf } from './cohort.ts';
import { type Assignment, type Need, type Needs, ofKind } from './needs.ts';
import { isInert, type Survey, type SurveyedPlay } from './survey.ts';
import { attempt, fits } from './unknown.ts';
import { walkCohort } from './walk.ts';

export const NO_CHANGES: Changes = {
  assigned: new Set(),
  assignments: [],
  included: [],
  groups: [],
  joins: [],
  staged: [],
};

/** All that one host needs. Hosts that need the same get the same object. */
export interface Outcome {
  readonly plays: readonly SurveyedPlay[];
  readonly changes: Changes;
  readonly needs: readonly Need[];
}

/** One pass over a cohort, and for each set of branches the pass that follows it, or the outcome if it is the last. */
interface Round {
  readonly cohort: Cohort;
  readonly needs: Needs;
  readonly next: Map<string, Changes | Outcome>;
}

function placeOf({ name, setter }: Assignment): string {
  return `${name} ${setter ? ancestry(setter.task).map(({ at }) => `${at?.file}:${at?.line}:${at?.column}`) : ''}`;
}

function keyOf({ assigned, assignments, included, joins, staged }: Changes): string {
  return JSON.stringify([[...assigned].sort(), assignments.map(placeOf).sort(), included, joins, staged]);
}

function union<T>(...lists: (readonly T[])[]): T[] {
  const byText = new Map(lists.flat().map((item) => [JSON.stringify(item), item]));
  return [...byText.keys()].sort().map((text) => byText.get(text) as T);
}

/**
 * Works out what each host needs from the revision and its name alone.
 *
 * A first pass takes every variable as the inventory gives it. What tasks set, include or join may change that, so passes
 * are repeated with those names unknown until one finds nothing new.
 */
export class Analysis {
  readonly survey: Survey;
  private readonly rounds = new Map<string, Round>();
  private readonly keys = new WeakMap<Changes, string>();
  private readonly outcomes = new Map<string, Outcome>();
  private readonly scopes: Scopes;

  constructor(survey: Survey) {
    this.survey = survey;
    this.scopes = survey.openScopes(survey.revision.project);
  }

  /** What a host needs for the plays that match it. */
  of(host: string): Outcome {
    const outcome =
      this.outcomes.get(host) ??
      this.over(
        host,
        this.survey.plays.filter(({ hosts }) => hosts.has(host)),
      );
    this.outcomes.set(host, outcome);
    return outcome;
  }

  /** Whether a host's own tasks may set a variable. */
  sets(host: string, name: string): boolean {
    const { assigned, included } = this.of(host).changes;
    const { project } = this.survey.revision;
    return (
      assigned.has(name) ||
      [...assigned].some((pattern) => fits(name, pattern)) ||
      included.some(({ path, under }) => (under === undefined ? project.readVariables(path).has(name) : under === name))
    );
  }

  /** What a host needs for these plays, and for those that it may come to by `group_by`. */
  over(host: string, plays: readonly SurveyedPlay[], start: Changes = NO_CHANGES): Outcome {
    this.survey.revision.advance();
    const likeness = this.likeness(host, plays);
    for (let changes = start; ;) {
      if (!this.keys.has(changes)) this.keys.set(changes, keyOf(changes));
      const round = this.round(`${likeness} ${this.keys.get(changes)}`, host, plays, changes);
      const taken = round.needs.takenBy(host);
      const key = taken.map(({ id }) => id).join();
      const next =
        round.next.get(key) ??
        this.after(
          round.cohort,
          taken.flatMap(({ list }) => list),
        );
      round.next.set(key, next);
      if ('needs' in next) return next;
      changes = next;
    }
  }

  /** Equal for hosts whose variables differ only in what `Survey.personal` names. */
  private likeness(host: string, plays: readonly SurveyedPlay[]): string {
    const { survey, scopes } = this;
    const layers = survey.revision.inventory.layersWith(host, survey.folders, []).filter(({ group }) => group);
    const ids = layers.map((layer) => survey.idOf(layer));
    const files = plays.flatMap(({ play }) => {
      const named = itemsAt(play.keywords, 'vars_files').filter(({ raw }) => !isInert(raw));
      scopes.playbookFolder = play.folder;
      return named.map(({ raw }) => attempt(() => repr(scopes.templar(scopes.ladder(play, host), play).finalize(raw))));
    });
    const grants = survey.grantsOf(host).map((grant) => survey.revision.settings.grants.indexOf(grant));
    return JSON.stringify([plays.map((play) => survey.plays.indexOf(play)), ids, files, grants, survey.isLocal(host)]);
  }

  private round(key: string, host: string, plays: readonly SurveyedPlay[], changes: Changes): Round {
    let round = this.rounds.get(key);
    if (!round) {
      const chosen = this.survey.plays.filter(
        (play) => plays.includes(play) || joinsInto(play, changes.joins).length > 0,
      );
      const cohort = new Cohort(this.survey, chosen, this.survey.grantsOf(host), changes, host);
      round = { cohort, needs: walkCohort(cohort, host, plays), next: new Map() };
      this.rounds.set(key, round);
    }
    return round;
  }

  /** The groups that the project names and the inventory leaves empty. A host's facts lead it into no other. */
  private joinable(glob: string): string[] {
    const { revision, plays, folders } = this.survey;
    const { inventory, project } = revision;
    const withVariables = [...inventory.setting.folders, ...folders]
      .map((folder) => `${folder}/group_vars`)
      .flatMap((folder) => (project.files.kind(folder) ? project.files.list(folder) : []))
      .map((name) => (['.yml', '.yaml', '.json'].includes(extname(name)) ? basename(name, extname(name)) : name));
    const named = [...inventory.groups.keys(), ...withVariables, ...plays.flatMap(termsOf)];
    return named.filter(
      (name) =>
        fnmatch(name, glob) &&
        !/[*?~[]/.test(name) &&
        !inventory.groups.get(name)?.length &&
        !inventory.has(name) &&
        !this.survey.isLocal(name),
    );
  }

  private after({ changes, chosen }: Cohort, needs: readonly Need[]): Changes | Outcome {
    const joins = union(
      changes.joins,
      ofKind(needs, 'group').flatMap((each) =>
        each.exact ? [each] : this.joinable(each.name).map((name) => ({ ...each, name })),
      ),
    );
    const grown: Changes = {
      assigned: new Set([...changes.assigned, ...ofKind(needs, 'assigned').map(({ name }) => name)]),
      assignments: [
        ...new Map(
          [...changes.assignments, ...ofKind(needs, 'assigned')].map((each) => [placeOf(each), each]),
        ).values(),
      ],
      included: union(changes.included, ofKind(needs, 'included')),
      groups: union(joins.map(({ name }) => name)),
      joins,
      staged: union(
        changes.staged,
        ofKind(needs, 'staged').map(({ path }) => path),
      ),
    };
    return keyOf(grown) === keyOf(changes) ? { plays: chosen, changes, needs } : grown;
  }
}
