import { extname, join } from 'node:path';
import { listenersOf } from '#shared/playbook/handlers.ts';
import { asList, itemsAt } from '#shared/playbook/keywords.ts';
import { ancestry, type Block, builtinName, type Play, playOf, type Task } from '#shared/playbook/model.ts';
import { bringRole, roleHandlers } from '#shared/playbook/role.ts';
import { findTasksFile, inclusionBlock, readTasksFile } from '#shared/playbook/steps.ts';
import { filesOfFolder } from '#shared/playbook/variables-folder.ts';
import { repr } from '#shared/python/repr.ts';
import { type Position, positionOf } from '#shared/source/position.ts';
import type { Dict, Raw, RawDict } from '#shared/values/value.ts';
import { findNamed, guessFiles, guessingPath, needLoaded } from './files.ts';
import { itemViews, textsOf, withTexts } from './possible.ts';
import { ask, guarded, need, type Site, tell } from './site.ts';
import { isInert } from './survey.ts';
import { attempt, fits, isBlind, isKnown, UNKNOWN } from './unknown.ts';
import { loopNameOf, type View } from './view.ts';
import { needRoles, walkHandlers, walkSteps } from './walk.ts';

const FROM = ['tasks_from', 'handlers_from', 'defaults_from', 'vars_from'];

/** One way that an include may go: its item if that is settled, and what each argument that names something may be. */
interface Way {
  readonly item: Dict;
  readonly names: Dict;
}

function waysOf(view: View, task: Task): Way[] {
  const keys = ['file', '_raw_params', 'name', 'role', ...FROM].filter((key) => task.args.has(key));
  return (itemViews(view) ?? [view]).map((each) => ({
    item: each.bound as Dict,
    names: new Map(keys.map((key) => [key, textsOf(each, task.args.get(key) ?? null)])),
  }));
}

function texts({ names }: Way, ...keys: string[]): string[] {
  return keys.flatMap((key) => (names.get(key) as string[] | undefined) ?? []).map((text) => text.trim());
}

/** An include that leads back to itself has been followed already, and so has a guess that was made before. */
function isRepeat(site: Site, task: Task, what: string, guessed: boolean): boolean {
  const same = (at: Position | undefined): boolean => at?.file === task.at?.file && at?.line === task.at?.line;
  const within = ancestry(task).some(({ kind, at }) => kind === 'include' && same(at));
  return (guessed || within) && !site.needs.isNew(playOf(task), `${task.at?.file}:${task.at?.line} ${what}`);
}

function includeTasks(outer: Site, task: Task, way: Way): void {
  const { scopes } = outer.cohort;
  const names = texts(way, 'file', '_raw_params');
  const site = guessingPath(outer, names.join(), task.at);
  const guessed = names.length > 1 || !names.every(isKnown);
  const paths = names.flatMap((name) => {
    if (!isKnown(name)) return guessFiles(site, task.handler ? 'handlers' : 'tasks', name, task.at);
    return guessed ? asList(attempt(() => findTasksFile(scopes, task, name))) : findTasksFile(scopes, task, name);
  });
  if (paths.length === 0 && !names.every(isKnown)) {
    const message = 'only the host knows which file this includes, and none that may fit can be sent';
    const hint =
      "Keep the files that it may name under tasks/, or start the name with a folder or word that doesn't vary.";
    tell(site, { level: 'warning', message, at: task.at, hint });
  }
  for (const path of new Set(paths)) {
    if (isRepeat(site, task, path, guessed)) continue;
    const block = inclusionBlock(task, way.item);
    const read = (): Block['steps'] => readTasksFile(scopes, path, block, task.handler);
    // A guess may fit a file that holds no tasks.
    const steps = guessed ? attempt(read) : read();
    if (!steps) site.cohort.read.clear();
    enter({ ...site, certain: site.certain && !guessed }, task, Object.assign(block, { steps: steps ?? [] }));
  }
}

function rolesFitting(site: Site, task: Task, name: string): string[] {
  const { survey } = site.cohort;
  if (isBlind(name)) {
    const hint = 'Name it with inventory variables, or include each role that it may be under a `when`.';
    tell(site, {
      level: 'warning',
      message: 'only the host knows which role this includes, so none is sent for it',
      at: task.at,
      hint,
    });
    return [];
  }
  const inCollection = /^(\w+)\.(\w+)\./.exec(name);
  return survey.libraries
    .flatMap((folder) => [
      ...survey.files.list(folder),
      ...(inCollection
        ? survey.files.list(join(folder, ...inCollection.slice(1), 'roles')).map((role) => inCollection[0] + role)
        : []),
    ])
    .filter((role) => fits(role, name));
}

function includeRole(outer: Site, task: Task, way: Way): void {
  const site = guessingPath(outer, texts(way, 'name', 'role', ...FROM).join(), task.at);
  const { scopes, survey } = site.cohort;
  const play = playOf(task);
  const written = texts(way, 'name', 'role');
  const names = written.flatMap((name) => (isKnown(name) ? [name] : rolesFitting(site, task, name)));
  const settled = FROM.filter((key) => texts(way, key).length === 1 && isKnown(texts(way, key)[0] as string));
  const open = FROM.filter((key) => task.args.has(key) && !settled.includes(key));
  const guessed = open.length > 0 || written.length > 1 || !written.every(isKnown);

  function bring(name: string, more: [string, Raw][]): string | undefined {
    const isPublic = task.args.has('public') && task.args.get('public') !== false;
    const args: RawDict = new Map([
      ['name', name],
      ...settled.map((key): [string, Raw] => [key, texts(way, key)[0] as string]),
      ...more,
    ]);
    if (isRepeat(site, task, repr(args as Dict), guessed)) return undefined;
    const block = inclusionBlock(task, way.item);
    const role = bringRole(scopes, task, args, block, { item: way.item });
    // Not every host of the cohort may include it, so its variables become possible and not certain.
    for (const { values } of isPublic || more.length > 0 ? [...role.defaults, ...role.vars] : []) {
      const path = positionOf(values)?.file;
      if (path) need(site, { kind: 'included', path, under: undefined });
    }
    const handlers = roleHandlers(role);
    need(site, { kind: 'answers', answers: (topic) => listenersOf(scopes, { ...play, handlers }, topic).length > 0 });
    enter({ ...site, certain: site.certain && !guessed }, task, Object.assign(block, { steps: [role] }));
    walkHandlers(site, handlers.flat());
    return role.path;
  }

  for (const name of new Set(names)) {
    const path = guessed ? attempt(() => bring(name, [])) : bring(name, []);
    for (const key of path ? open : []) {
      const folder = join(path as string, key.replace('_from', ''));
      const files = survey.files
        .filesUnder(folder)
        .filter((file) => !survey.holdsVault(file))
        .map((file) => file.slice(folder.length + 1));
      const fitting = files.filter((file) =>
        texts(way, key).some((text) => fits(file, text) || fits(file, text + extname(file))),
      );
      for (const file of fitting) attempt(() => bring(name, [[key, file]]));
    }
  }
}

function enter(site: Site, task: Task, block: Block): void {
  needLoaded(site, task.at);
  needRoles(site, block.steps);
  walkSteps(site, [block]);
}

/** Follows include_tasks or include_role, once for each item if the revision settles them. */
export function walkInclude(site: Site, task: Task): void {
  const key = (ways: Way[]): string => repr(ways.map(({ item, names }) => [item, names]));
  ask(
    site,
    (view) => waysOf(view, task),
    key,
    (ways, branch) => {
      for (const way of ways) {
        const unknown = new Set(branch.unknown);
        if (way.item.size > 0) unknown.delete(loopNameOf(task));
        else if (task.loop) unknown.add(loopNameOf(task));
        const here = { ...branch, unknown };
        guarded(here, () =>
          (builtinName(task.action) === 'include_role' ? includeRole : includeTasks)(here, task, way),
        );
        // What did not load would otherwise go to the next host that includes anything.
        needLoaded(here, task.at);
      }
    },
  );
}

function needVariables(site: Site, path: string, under: string | undefined, at: Position | undefined): void {
  site.cohort.survey.revision.project.readVariables(path);
  need(site, { kind: 'file', path, vault: 'variables', at });
  need(site, { kind: 'included', path, under });
}

function needVariableFiles(site: Site, name: string, under: string | undefined, at: Position | undefined): void {
  if (isKnown(name)) {
    const path = findNamed(site, 'vars', name, at);
    if (path) needVariables(site, path, under, at);
  } else
    for (const path of guessFiles(site, 'vars', name, at))
      attempt(() => needVariables(guessingPath(site, name, at), path, under, at));
}

/** The entries of `vars_files` that the ladder cannot resolve without the host. */
export function includeVarsFiles(site: Site, play: Play): void {
  for (const { raw, at } of itemsAt(play.keywords, 'vars_files').filter((entry) => !isInert(entry.raw))) {
    const settled = (view: View): boolean => attempt(() => view.templar.finalize(raw)) !== undefined;
    ask(site, settled, String, (isSettled, branch) => {
      if (!isSettled) withTexts(branch, raw, (name, here) => needVariableFiles(here, name, undefined, at));
    });
  }
}

/** An option that is a template is taken to leave nothing out. */
function filesIn(site: Site, task: Task, dir: string): string[] {
  const [matching, depth] = [task.args.get('files_matching'), task.args.get('depth')];
  const choice = {
    depth: typeof depth === 'bigint' ? Number(depth) : 0,
    files_matching: typeof matching === 'string' ? matching : undefined,
    ignore_files: asList(task.args.get('ignore_files')).filter((each) => typeof each === 'string'),
  };
  return attempt(() => filesOfFolder(site.cohort.survey.revision.project.files, task, dir, choice)) ?? [];
}

export function followIncludeVars(site: Site, task: Task): void {
  const name = task.args.get('name');
  const under = typeof name === 'string' ? name : undefined;
  if (name !== undefined && under === undefined) need(site, { kind: 'assigned', name: '*' });
  const [file, dir] = [task.args.get('file') ?? task.args.get('_raw_params'), task.args.get('dir')];
  if (file !== undefined) withTexts(site, file, (text, here) => needVariableFiles(here, text.trim(), under, task.at));
  if (dir === undefined) return;
  withTexts(site, dir, (text, here) => {
    if (!isKnown(text)) needVariableFiles(here, `${text}/${UNKNOWN}`, under, task.at);
    else for (const path of filesIn(here, task, text)) attempt(() => needVariables(here, path, under, task.at));
  });
}
