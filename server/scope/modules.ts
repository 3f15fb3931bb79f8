import { join, parse, resolve } from 'node:path';
import { itemsAt } from '#shared/playbook/keywords.ts';
import { ancestry, builtinName, playOf, type Task } from '#shared/playbook/model.ts';
import { actionPluginPaths, moduleFolders, needsAnsible } from '#shared/playbook/own-modules.ts';
import { collectionRoots, collectionsOf } from '#shared/playbook/role-search.ts';
import { isInside } from '#shared/scope/paths.ts';
import { positionOf } from '#shared/source/position.ts';
import { shortName, withoutLegacy } from '#shared/text/short-name.ts';
import { toBoolean } from '#shared/values/boolean.ts';
import { authored, isScalar, type Raw, sourceOf } from '#shared/values/value.ts';
import { needFiles } from './files.ts';
import { follow, followCondition, followName, followTemplateFile } from './follow.ts';
import { followIncludeVars } from './includes.ts';
import { followLookup, syntaxOf } from './lookups.ts';
import type { FileNeed } from './needs.ts';
import { withTexts } from './possible.ts';
import { ask, guessing, need, type Site, tell } from './site.ts';
import { attempt, isBlind, isKnown, toGlob, UNKNOWN } from './unknown.ts';
import type { View } from './view.ts';

/** Modules whose `src` is a file of the project, each with whether it is by default. */
const SENDS_SOURCE: Readonly<Record<string, boolean>> = {
  copy: true,
  unarchive: true,
  patch: true,
  uri: true,
  synchronize: true,
  assemble: false,
};

/** An argument as written. If it may be in a dict of arguments, only the host knows it. */
function argument(task: Task, ...names: string[]): Raw | undefined {
  return (
    names.map((name) => task.args.get(name)).find((raw) => raw !== undefined) ??
    (task.argumentSets.length > 0 ? UNKNOWN : undefined)
  );
}

function flagOf(view: View, task: Task, name: string): boolean | undefined {
  return attempt(() => toBoolean(view.templar.finalize(task.args.get(name) ?? null)));
}

/** What is sent of a `src` that is a vault; nothing if it is no file of the project. */
function sending(view: View, task: Task, name: string): FileNeed['vault'] | undefined {
  const byCopy = task.args.has('copy') ? flagOf(view, task, 'copy') !== false : SENDS_SOURCE[name];
  if (!(task.args.has('remote_src') ? flagOf(view, task, 'remote_src') !== true : byCopy)) return undefined;
  const opens = name !== 'synchronize' && (!task.args.has('decrypt') || flagOf(view, task, 'decrypt') !== false);
  return opens ? 'content' : 'sealed';
}

function followFiles(site: Site, task: Task, name: string): void {
  const source = argument(task, ...(name === 'script' ? ['_raw_params', 'cmd'] : ['src']));
  const at = positionOf(task.args, 'src') ?? task.at;
  if (source === undefined || source === null) return;
  if (name === 'template') {
    const syntax = syntaxOf((key) => sourceOf(task.args.get(key)));
    withTexts(site, source, (text, here) => followTemplateFile(here, text, at, { syntax }));
  } else if (name === 'script') {
    withTexts(site, source, (line, here) =>
      needFiles(here, 'files', /^\s*(["']?)(.*?)\1(?:\s|$)/s.exec(line)?.[2] ?? line, at),
    );
  } else if (Object.hasOwn(SENDS_SOURCE, name)) {
    ask(
      site,
      (view) => sending(view, task, name),
      String,
      (vault, branch) => {
        if (vault)
          withTexts(
            branch,
            source,
            (text, here) =>
              text && !text.includes('://') && needFiles(here, 'files', text, at, { vault, folders: true }),
          );
      },
    );
  }
}

/** A task that runs where the project is, as with ansible-pull, may use its files by their paths. */
function followMentions(site: Site, task: Task): void {
  const { root } = site.cohort.survey;
  for (const raw of [...task.args.values()]
    .flat()
    .filter((each) => /\b(playbook|inventory)_dir\b/.test(sourceOf(each) ?? ''))) {
    withTexts(site, raw, (text, here) => {
      const paths = text
        .split(root)
        .slice(1)
        .map((rest) => resolve(root + /^[^\s'";|&<>)]*/.exec(rest)?.[0]));
      for (const path of paths.filter((each) => isInside(root, each) && each !== root))
        needFiles(here, 'files', path, task.at, { vault: 'nothing', folders: true });
    });
  }
}

interface OwnModule {
  /** Its own, and those of what it may import. */
  readonly folders: readonly string[];
  readonly isPython: boolean;
}

function ownModule(site: Site, task: Task, written: string): OwnModule | undefined {
  const { survey, scopes } = site.cohort;
  const play = playOf(task);
  const name = shortName(written);
  const among = (modules: readonly string[], actions: readonly string[], folders: string[]): OwnModule | undefined => {
    if (actionPluginPaths(actions, name).some((path) => survey.files.kind(path))) return { folders, isPython: true };
    const file = modules.flatMap((folder) => survey.files.filesUnder(folder)).find((path) => parse(path).name === name);
    return file ? { folders, isPython: needsAnsible(survey.revision.project.files.read(file).toString()) } : undefined;
  };
  for (const full of written.includes('.')
    ? [written]
    : collectionsOf(task).map((collection) => `${collection}.${written}`)) {
    for (const root of collectionRoots(scopes, play.folder)) {
      const plugins = join(root, ...full.split('.', 2), 'plugins');
      const own = among([join(plugins, 'modules')], [join(plugins, 'action')], [plugins, join(plugins, '../meta')]);
      if (own) return own;
    }
  }
  if (builtinName(written).includes('.')) return undefined;
  const owners = [
    play.folder,
    ...[
      ...(task.role ? [task.role, ...task.role.chain] : []),
      ...play.roles.flatMap((role) => [role, ...role.dependencies]),
    ].map(({ path }) => path),
  ];
  const { libraries, moduleUtils, actionPlugins } = moduleFolders(owners, scopes.config);
  return among(libraries, actionPlugins, [...libraries, ...moduleUtils, ...actionPlugins]);
}

/** The full name of a native module, or the name as written of any other. */
function identify(site: Site, task: Task, written: string): string {
  const { survey } = site.cohort;
  const { resolveModule } = survey.setting;
  const native = [written, ...collectionsOf(task).map((collection) => `${collection}.${written}`)]
    .map((name) => resolveModule(name))
    .find(Boolean);
  const own =
    native && withoutLegacy(written).includes('.')
      ? undefined
      : survey.remember(task.role ?? playOf(task), written, () => ownModule(site, task, written));
  if (native && !own) return native;
  for (const path of own?.folders.flatMap((folder) => survey.files.filesUnder(folder)) ?? [])
    need(site, { kind: 'file', path, vault: 'nothing', at: task.at });
  // Such a module may give facts of any name.
  if (own || /fact/.test(written)) need(site, { kind: 'assigned', name: '*' });
  const isPython = own?.isPython ?? true;
  if (isPython && survey.revision.settings.python_modules) {
    tell(site, {
      level: 'note',
      message: `the module '${written}' runs through each host's own ansible-core`,
      at: task.at,
    });
  } else if (isPython) {
    const hint = 'To run it with ansible-core on each host, add to towline.yml: python_modules: true';
    tell(site, {
      level: site.certain ? 'error' : 'warning',
      message: `the module '${written}' is not supported`,
      at: task.at,
      hint,
    });
  }
  return written;
}

function followSetFact(site: Site, task: Task): void {
  // In a file that a loop includes, one task stands for many, each with variables of its own.
  const repeated = ancestry(task).some(({ kind, parent }) => kind === 'include' && parent?.kind === 'include');
  if (task.argumentSets.length > 0) need(site, { kind: 'assigned', name: '*' });
  for (const [key, raw] of task.args) {
    const written = authored(String(key));
    follow(site, written, task.at);
    if (typeof written === 'string')
      need(site, {
        kind: 'assigned',
        name: written,
        setter: repeated ? undefined : { raw, task, unknown: site.unknown },
      });
    else {
      withTexts(site, written, (name, here) => {
        if (!isKnown(name)) need(here, { kind: 'assigned', name: '*' });
        if (!isBlind(name)) need(here, { kind: 'assigned', name });
      });
    }
  }
}

function followAction(site: Site, task: Task, name: string): void {
  const { args, at } = task;
  if (name === 'include_vars') followIncludeVars(site, task);
  else if (name === 'validate_argument_spec') {
    const spec = args.get('argument_spec');
    for (const option of spec instanceof Map ? spec.keys() : []) followName(site, String(option), [], at);
  } else if (name === 'set_fact') followSetFact(site, task);
  else if (name === 'group_by') {
    withTexts(site, [argument(task, 'key') ?? null, args.get('parents') ?? []], (key, here) => {
      const group = key.replaceAll(' ', '-');
      if (isKnown(group)) need(here, { kind: 'group', name: group, exact: true });
      else need(guessing(here, { of: 'group', at }), { kind: 'group', name: toGlob(group), exact: false });
    });
  }
}

/** Follows a task's module, its arguments and the files that they name. Gives the module's name. */
export function followModule(site: Site, task: Task): string {
  const written = typeof task.action === 'string' ? task.action : undefined;
  const module = written === undefined ? UNKNOWN : identify(site, task, written);
  if (written === undefined) {
    follow(site, task.action, task.at);
    withTexts(
      site,
      task.action,
      (name, here) => isKnown(name) && followFiles(here, task, shortName(identify(here, task, name))),
    );
  }
  const name = shortName(module);
  const bare = { assert: 'that', debug: 'var' }[name];
  for (const [key, raw] of task.args) {
    if (key === bare) for (const condition of itemsAt(task.args, bare)) followCondition(site, condition);
    else if (key !== 'apply' && key !== 'argument_spec' && !isScalar(raw))
      follow(site, raw, positionOf(task.args, key) ?? task.at);
  }
  for (const raw of task.argumentSets) follow(site, raw, task.at);
  if (task.loop?.with)
    followLookup(
      { ...site, loop: undefined },
      shortName(task.loop.with),
      (possible) => possible.ofRaw(task.loop?.terms ?? null),
      new Map(),
      new Map(),
      task.at,
    );
  followFiles(site, task, name);
  if (['command', 'shell', 'raw', 'file'].includes(name)) followMentions(site, task);
  followAction(site, task, name);
  return module;
}
