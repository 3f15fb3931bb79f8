import { ancestry, type Level, type Task } from '#shared/playbook/model.ts';
import { unreachedSecret, unsentFile } from '#shared/scope/refusals.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { conceal } from '#shared/text/conceal.ts';
import type { Raw, Withheld } from '#shared/values/value.ts';
import type { Cohort } from './cohort.ts';
import { type Finding, type Guess, type Need, Needs } from './needs.ts';
import { View } from './view.ts';

/** A place in a project that some hosts of a cohort reach. */
export interface Site {
  readonly cohort: Cohort;
  /** Where what is found here goes. */
  readonly needs: Needs;
  /** One of the hosts that come here. */
  readonly host: string;
  readonly level: Level;
  /** The task whose loop gives the item. */
  readonly loop: Task | undefined;
  /** Names that are defined around here in ways that the server does not follow. */
  readonly unknown: ReadonlySet<string>;
  /** Every run comes here, unless something fails first. */
  readonly certain: boolean;
  /** Variables are those of `hostvars`, without the play's. */
  readonly hostOnly: boolean;
  /** The members that will be read of the value being followed, or of its items. Nothing if all of it may be. */
  readonly members: readonly string[] | undefined;
  /** What was read of secrets to get the names and paths in hand. Findings are stored and shown, so they hold none. */
  readonly secrets: readonly Raw[];
  /** The first guess on the way here. */
  readonly guess?: Guess | undefined;
}

export function rootSite(cohort: Cohort, needs: Needs, host: string, level: Level): Site {
  return {
    cohort,
    needs,
    host,
    level,
    loop: undefined,
    unknown: new Set(),
    certain: true,
    hostOnly: false,
    members: undefined,
    secrets: [],
  };
}

/** A guess of a variable outranks any other, since it alone leads to no secret. */
export function guessing(site: Site, guess: Guess | undefined): Site {
  return guess && (!site.guess || guess.of === 'variable') ? { ...site, guess } : site;
}

/** What a host is told of a secret that it is not sent; nothing if this is no secret. */
function refusalOf({ cohort: { survey } }: Site, what: Need): Withheld | undefined {
  if (what.kind === 'file') return survey.isEncrypted(what.path) ? unsentFile(survey.nameOf(what.path)) : undefined;
  if (what.kind === 'secret') return unreachedSecret(what.name);
  return what.kind === 'input' || what.kind === 'password' ? unreachedSecret('NAME') : undefined;
}

export function need(site: Site, what: Need): void {
  const { guess, cohort } = site;
  const refusal = guess?.of === 'variable' && refusalOf(site, what);
  if (!refusal) site.needs.list.push(guess ? { ...what, guess } : what);
  else if (!cohort.grants.some(({ secrets }) => secrets.length > 0)) {
    const message = 'only the host knows which variable this reads, so it is not sent the secrets of those that fit';
    tell(site, { level: 'warning', message, at: guess?.at, hint: refusal.hint });
  }
}

export function tell(site: Site, finding: Finding): void {
  const [message, hint] = [conceal(finding.message, site.secrets), finding.hint && conceal(finding.hint, site.secrets)];
  need(site, { kind: 'finding', finding: { ...finding, message, hint } });
}

/** For what a host will be refused, if it comes to read it. */
export function warnOf(site: Site, { reason, hint }: Withheld, at: Position | undefined): void {
  tell(site, { level: 'warning', message: reason, hint, at });
}

/** Turns a fault of the project into a finding, which refuses a publish only if every run meets it. */
export function guarded(site: Site, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    const { message, hint, at = site.level.at } = error;
    tell(site, { level: site.certain ? 'error' : 'warning', message, hint, at });
  }
}

/** True the first time that a key comes up among places that have the same variables. */
export function isNew(site: Site, key: string): boolean {
  const own = ({ kind, keywords, at, parent }: Level): boolean =>
    kind !== 'task' && kind !== 'block' ? true : keywords.has('vars') || at?.file !== parent?.at?.file;
  const shared =
    site.level.kind === 'task' && !site.level.keywords.has('vars') ? (site.level.parent as Level) : site.level;
  const context = site.loop ?? ancestry(shared).find(own) ?? shared;
  return site.needs.isNew(
    context,
    `${site.hostOnly} ${site.guess?.of} ${[...site.unknown]} ${site.level.at?.file} ${key}`,
  );
}

/**
 * Asks something of a host's variables, and goes on with the answer. If the answer rests on what hosts do not share, it
 * is asked of each host, and `then` runs once for each different `key` of an answer.
 */
export function ask<T>(
  site: Site,
  question: (view: View) => T,
  key: (answer: T) => string,
  then: (answer: T, site: Site) => void,
): void {
  const { advance } = site.cohort.survey.revision;
  advance(site.level.at);
  const view = new View(site, site.host);
  const first = question(view);
  if (!view.personal) {
    const here = { ...site, secrets: [...site.secrets, ...view.secrets] };
    if (view.secrets.size > 0) guarded(here, () => then(first, here));
    else then(first, site);
    return;
  }
  const branches = new Map<string, Needs>();
  site.needs.forks.push((host) => {
    advance(site.level.at);
    const own = new View(site, host);
    const answer = question(own);
    let needs = branches.get(key(answer));
    if (!needs) {
      needs = new Needs(site.needs);
      branches.set(key(answer), needs);
      const branch = { ...site, needs, host, secrets: [...site.secrets, ...own.secrets] };
      guarded(branch, () => then(answer, branch));
    }
    return needs;
  });
}
