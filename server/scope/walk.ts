import { listenersOf, suggestTopic } from '#shared/playbook/handlers.ts';
import { accumulated, asList, dictAt, itemsAt, TASK_KEYWORDS } from '#shared/playbook/keywords.ts';
import { keepsItems } from '#shared/playbook/loop-items.ts';
import {
  ancestry,
  builtinName,
  type Level,
  type Play,
  playOf,
  type Role,
  type Step,
  type Task,
  tasksOf,
} from '#shared/playbook/model.ts';
import { isSelected, tagsOf } from '#shared/playbook/tags.ts';
import { isForFirstHost, isRunOnce } from '#shared/scope/placement.ts';
import { PROMPT } from '#shared/scope/refusals.ts';
import { positionOf } from '#shared/source/position.ts';
import { conceal } from '#shared/text/conceal.ts';
import { isDict, isScalar, sourceOf } from '#shared/values/value.ts';
import { type Cohort, guessOf, joinsInto } from './cohort.ts';
import { verdictOf } from './conditions.ts';
import { needLoaded } from './files.ts';
import { checkSharedCondition, checkSharedFacts } from './first-host.ts';
import { follow, followCondition, followName, namesAt } from './follow.ts';
import { includeVarsFiles, walkInclude } from './includes.ts';
import { lintPlay, lintTask } from './lints.ts';
import { followModule } from './modules.ts';
import { Needs } from './needs.ts';
import { checkPlacement, checkRunOnce } from './placement.ts';
import { runsNoItem, withTexts } from './possible.ts';
import { ask, guarded, need, rootSite, type Site, tell } from './site.ts';
import type { SurveyedPlay } from './survey.ts';
import { attempt, isKnown } from './unknown.ts';
import { loopNameOf } from './view.ts';

const MAX_VISITS = 200_000;
/** The executor reads these for every task. */
const ALWAYS_READ = [
  'connection',
  'user',
  'ssh_user',
  'become',
  'become_user',
  'become_method',
  'become_flags',
  'managed',
  'python_interpreter',
].map((name) => `ansible_${name}`);
const CONDITIONS = ['changed_when', 'failed_when', 'until'];
/** Variables count when they are named, and a module's arguments are followed on their own. */
const NOT_FOLLOWED = ['vars', 'when', 'action', 'local_action', 'args', 'block', 'rescue', 'always', ...CONDITIONS];
const PLAY_ONLY = [
  'gather_facts',
  'gather_subset',
  'gather_timeout',
  'fact_path',
  'hosts',
  'order',
  'serial',
  'strategy',
  'force_handlers',
  'max_fail_percentage',
  'vars_files',
  'vars_prompt',
];

/** Keywords are evaluated with the variables of the task that inherits them. */
function followKeywords(site: Site): void {
  for (const { keywords, kind } of ancestry(site.level)) {
    for (const [key, raw] of keywords) {
      const followed = TASK_KEYWORDS.has(String(key))
        ? !NOT_FOLLOWED.includes(String(key))
        : kind === site.level.kind && PLAY_ONLY.includes(String(key));
      // `walkTask` follows a loop for the members that are read of its items.
      if (key === 'loop' && site.loop && keepsItems(site.loop)) continue;
      if (followed && !isScalar(raw)) follow(site, raw, positionOf(keywords, key));
    }
  }
}

function followGranted(site: Site): void {
  const { cohort } = site;
  const at = cohort.survey.revision.settings.at('grants');
  for (const name of cohort.grants.length > 0 ? namesAt(site) : [])
    if (cohort.isGranted(name)) followName(site, name, [], at);
}

/** A handler counts once something that the host reaches notifies it. */
function followNotify(site: Site, task: Task): void {
  const { keywords } = ancestry(task).find((level) => level.keywords.has('notify')) ?? task;
  if (!keywords.has('notify')) return;
  const at = positionOf(keywords, 'notify');
  const { scopes, asLoaded } = site.cohort;
  const play = asLoaded.get(playOf(task)) as Play;
  withTexts(site, keywords.get('notify') ?? null, (topic, here) => {
    const handlers = isKnown(topic) ? listenersOf(scopes, play, topic) : play.handlers.flat();
    if (handlers.length === 0 && isKnown(topic) && topic !== '')
      need(here, {
        kind: 'unanswered',
        topic: conceal(topic, here.secrets),
        at,
        hint: suggestTopic(scopes, play, topic),
      });
    walkHandlers(here, handlers);
  });
}

export function walkHandlers(site: Site, handlers: readonly Task[]): void {
  for (const handler of handlers.filter((each) => site.needs.isNew(each, `handler ${site.guess?.of}`))) {
    const here = { ...rootSite(site.cohort, site.needs, site.host, handler), certain: false, guess: site.guess };
    follow(here, handler.keywords.get('name') ?? null, handler.at);
    walkStep(here, handler);
  }
}

/** What only the play's first host runs pulls nothing in for the others. */
function walkPlaced(site: Site, task: Task): void {
  const register = task.keywords.get('register');
  if (typeof register === 'string') need(site, { kind: 'assigned', name: register });
  const surveyed = site.cohort.surveyed(playOf(task));
  const { first } = surveyed;
  if (first === undefined || joinsInto(surveyed, site.cohort.changes.joins).length > 0 || !isForFirstHost(task))
    walkTask(site, task);
  else {
    const only = new Set([first]);
    ask(
      site,
      (view) => view.isAmong(only),
      String,
      (isFirst, branch) => (isFirst ? walkTask : checkRunOnce)(branch, task),
    );
  }
}

/** Of a loop that runs no item, the host evaluates only the terms and `loop_control`. */
function walkTask(site: Site, task: Task): void {
  if (!task.loop) return void walkRunning(site, task);
  follow({ ...site, members: [] }, task.loop.terms, task.at);
  for (const condition of itemsAt(dictAt(task.keywords, 'loop_control'), 'break_when'))
    followCondition(site, condition);
  // With `run_once` the first host's items count, and not this one's.
  ask(
    site,
    (view) => !isRunOnce(task) && runsNoItem(view),
    String,
    (idle, branch) =>
      idle ? follow(branch, task.keywords.get('loop_control') ?? null, task.at) : walkRunning(branch, task),
  );
}

function walkRunning(site: Site, task: Task): void {
  const { keywords } = task;
  followKeywords(site);
  for (const condition of CONDITIONS.flatMap((key) => itemsAt(keywords, key))) followCondition(site, condition);
  for (const name of ALWAYS_READ) followName(site, name, [], task.at);
  const module = followModule(site, task);
  checkPlacement(site, task, module);
  checkSharedFacts(site, task, module);
  lintTask(site, task, module);
  followNotify(site, task);
  if (['include_tasks', 'include_role'].includes(builtinName(module))) walkInclude(site, task);
}

function walkRole(site: Site, role: Role): void {
  followGranted(site);
  walkSteps(site, [...role.dependencies, ...role.steps]);
}

/** The host loads a role whether or not it runs it. */
export function needRoles(site: Site, steps: readonly Step[]): void {
  for (const step of steps) {
    if (step.kind === 'role') need(site, { kind: 'role', path: step.path, at: step.at });
    if (step.kind !== 'task')
      needRoles(
        site,
        step.kind === 'role' ? [...step.dependencies, ...step.steps] : [...step.steps, ...step.rescue, ...step.always],
      );
  }
}

/** A `when` above some tasks is evaluated with each one's variables, so what they define is not known up here. */
function definedWithin(step: Step): string[] {
  if (step.kind === 'task' || !step.keywords.has('when')) return [];
  return [...tasksOf([step])].flatMap((task) => {
    const levels = ancestry(task);
    const below = levels.slice(0, levels.indexOf(step));
    const layers = below.flatMap((level) =>
      level.kind === 'role' ? [...(level as Role).vars, (level as Role).params, (level as Role).given] : [],
    );
    const dicts = [...below.map(({ keywords }) => dictAt(keywords, 'vars')), ...layers.map(({ values }) => values)];
    return [...(task.loop ? [loopNameOf(task)] : []), ...dicts.flatMap((values) => [...values.keys()].map(String))];
  });
}

/** An index that is spelled in `loop_control`. */
function indexNames({ keywords }: Level): string[] {
  return asList(sourceOf(dictAt(keywords, 'loop_control').get('index_var')));
}

function noteFiles(site: Site, steps: Iterable<Step>, skipped: boolean): void {
  const { survey } = site.cohort;
  for (const { at } of steps) {
    if (at && survey.isEncrypted(at.file) && site.needs.isNew(survey, `tasks ${skipped} ${at.file}`))
      need(site, { kind: 'tasks', path: at.file, skipped });
  }
}

/** The host evaluates the conditions with each task's own variables, so they must be false without any of those. */
function noteSkipped(site: Site, step: Step): void {
  const tasks = [...tasksOf([step])].filter(({ at }) => at && site.cohort.survey.isEncrypted(at.file));
  if (tasks.length === 0) return;
  ask(
    site,
    ({ templar }) => attempt(() => accumulated(step, 'when').some(({ raw }) => !templar.condition(raw))) === true,
    String,
    (skipped, branch) => noteFiles(branch, tasks, skipped),
  );
}

function walkStep(outer: Site, step: Step): void {
  const { cohort } = outer;
  if (++cohort.visits === MAX_VISITS + 1) {
    const message = `a host's plays and includes come to more than ${MAX_VISITS} tasks`;
    tell(outer, { level: 'error', message, at: step.at });
  }
  if (cohort.visits > MAX_VISITS) return;
  noteFiles(outer, [step], false);
  const isTask = step.kind === 'task';
  if (
    isTask &&
    !step.handler &&
    attempt(() => isSelected(tagsOf(cohort.scopes, step), cohort.survey.options)) === false
  )
    return;
  const unknown = new Set([...outer.unknown, ...indexNames(step)]);
  const site = { ...outer, level: step, loop: isTask && step.loop ? step : undefined, unknown, secrets: [] };
  const conditions = itemsAt(step.keywords, 'when');
  guarded(site, () => {
    if (isTask) checkSharedCondition(site, step);
    const asked = { ...site, unknown: new Set([...unknown, ...definedWithin(step)]) };
    ask(
      asked,
      (view) => verdictOf(view, conditions),
      JSON.stringify,
      ({ holds, evaluated }, branch) => {
        const here = { ...branch, unknown, secrets: [], certain: branch.certain && holds === true && !site.loop };
        const readers = isTask
          ? [here]
          : [here, ...[...tasksOf([step])].map((task) => ({ ...here, level: task, loop: task.loop && task }))];
        for (const reader of readers)
          for (const condition of conditions.slice(0, evaluated)) followCondition(reader, condition);
        if (holds === false) noteSkipped({ ...branch, secrets: [] }, step);
        else if (step.kind === 'task') walkPlaced(here, step);
        else if (step.kind === 'role') walkRole(here, step);
        else {
          walkSteps(here, [...step.steps, ...step.always]);
          walkSteps({ ...here, certain: false }, step.rescue);
        }
      },
    );
  });
}

function mayEnd(step: Step): boolean {
  return [...tasksOf([step])].some(
    ({ action, args }) => builtinName(action) === 'meta' && sourceOf(args.get('_raw_params'))?.startsWith('end_'),
  );
}

export function walkSteps(site: Site, steps: readonly Step[]): void {
  let { certain } = site;
  for (const step of steps) {
    walkStep({ ...site, certain }, step);
    certain &&= !mayEnd(step);
  }
}

function checkPrompts(site: Site, play: Play): void {
  const given = site.cohort.scopes.ladder(undefined);
  for (const entry of asList(play.keywords.get('vars_prompt')).filter(isDict)) {
    const name = String(entry.get('name'));
    if (given.get(name) !== undefined) continue;
    need(site, { kind: 'assigned', name });
    if (!entry.has('default'))
      tell(site, { ...PROMPT, level: site.certain ? 'error' : 'warning', at: positionOf(entry) });
  }
}

function walkPlay(site: Site, play: Play): void {
  const { cohort } = site;
  followKeywords(site);
  includeVarsFiles(site, play);
  cohort.ladder(play, site.host, play.folder);
  needLoaded(site, play.at);
  needRoles(site, play.sections.flat());
  followGranted(site);
  checkPrompts(site, play);
  lintPlay(site, play);
  walkSteps(site, play.sections.flat());
}

/** Follows all that the hosts of a cohort may run. `host` is any one of them. */
export function walkCohort(cohort: Cohort, host: string, matched: readonly SurveyedPlay[]): Needs {
  const needs = new Needs();
  for (const play of cohort.plays) {
    const surveyed = cohort.surveyed(play);
    const site = {
      ...rootSite(cohort, needs, host, play),
      certain: matched.includes(surveyed) && surveyed.hosts.size > 0,
      guess: matched.includes(surveyed) ? undefined : guessOf(joinsInto(surveyed, cohort.changes.joins)),
    };
    guarded(site, () => walkPlay(site, play));
  }
  return needs;
}
