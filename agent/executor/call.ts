import { existsSync } from 'node:fs';
import { accumulated, asList, type Written } from '#shared/playbook/keywords.ts';
import { builtinName, type Task } from '#shared/playbook/model.ts';
import { actionPluginPaths } from '#shared/playbook/own-modules.ts';
import { collectionsOf } from '#shared/playbook/role-search.ts';
import { repr, str } from '#shared/python/repr.ts';
import { TowlineError, Unsupported } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { UndefinedError } from '#shared/templating/templar.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { shortName, withoutLegacy } from '#shared/text/short-name.ts';
import { type Dict, isDict, OMIT, type Raw, type RawDict, type Value } from '#shared/values/value.ts';
import type { Action } from '../actions/action.ts';
import { ACTION_SPECS, findAction } from '../actions/catalogue.ts';
import { locateForeign } from '../foreign/locate.ts';
import { MODULE_NAMES, resolveModule } from '../modules/catalogue.ts';
import type { Evaluation } from './evaluation.ts';
import type { Growth } from './growth.ts';
import type { ForeignPlaces } from './libraries.ts';
import type { Run } from './state.ts';

/** What a task names, found and with its arguments evaluated. */
interface Call {
  /** A full name; or the name as written, if it is neither an action nor a native module. */
  readonly module: string;
  readonly action: Action | undefined;
  readonly foreign: ForeignPlaces;
  readonly args: Dict;
}

function identify(written: string, task: Task): string | undefined {
  const own = findAction(written)?.name ?? resolveModule(written);
  return (
    own ??
    collectionsOf(task)
      .map((collection) => resolveModule(`${collection}.${written}`))
      .find(Boolean)
  );
}

/** As in Ansible, a module in a `library` folder, or an action plugin, hides a built-in one of the same short name. */
function findModule(run: Run, written: string, task: Task, foreign: ForeignPlaces): string {
  const known = identify(written, task);
  if (known && findAction(known)) {
    const plugin = actionPluginPaths(foreign.actionPlugins, withoutLegacy(written)).find(existsSync);
    if (!plugin) return known;
    throw new Unsupported(`Towline cannot run ${plugin} in place of its own '${written}'`, {
      hint: `Write ${known} for the built-in one.`,
    });
  }
  if (known && !run.libraries.holds(foreign, withoutLegacy(written))) return known;
  const qualified = written.includes('.') ? [] : collectionsOf(task).map((collection) => `${collection}.${written}`);
  const found = [written, ...qualified].find((name) => locateForeign(name, foreign));
  if (found) return found;
  const names = [...MODULE_NAMES, ...ACTION_SPECS.map(({ name }) => name)].map(shortName);
  throw new Unsupported(`couldn't resolve module/action '${written}'`, {
    at: positionOf(task.keywords, written),
    hint:
      didYouMean(written, names) ?? "To run Ansible's own Python modules, set 'python_modules: true' in towline.yml.",
  });
}

function expectDict(evaluation: Evaluation, raw: Raw, what: string): RawDict {
  const value = isDict(raw) ? raw : evaluation.finalize(raw, evaluation.level.at);
  if (isDict(value)) return value;
  if (value === OMIT || value === null) return new Map();
  throw new TowlineError(`${what} must be a dictionary, not ${repr(value as Exclude<typeof value, RawDict>)}`);
}

/** A nearer level's defaults for a module replace a farther one's whole. Those of a group are the weaker. */
function moduleDefaults(evaluation: Evaluation, task: Task, module: string): RawDict[] {
  const levels = accumulated(task, 'module_defaults');
  if (levels.length === 0) return [];
  const chosen = new Map<string, Raw>();
  for (const { raw } of levels) {
    for (const [key, defaults] of expectDict(evaluation, raw, 'module_defaults')) {
      const name = String(key);
      const collection = /^group\/(\w+\.\w+)\./.exec(name)?.[1];
      if (collection && module.startsWith(`${collection}.`)) chosen.set(name, defaults);
      const named = identify(name, task) ?? name;
      const gathers = builtinName(module) === 'gather_facts' && builtinName(named) === 'setup';
      if (named === module || gathers) chosen.set(`own ${named}`, defaults);
    }
  }
  return [...chosen.keys()].sort().map((key) => expectDict(evaluation, chosen.get(key) ?? null, 'module_defaults'));
}

export function readCall(run: Run, task: Task, evaluation: Evaluation, growth?: Growth): Call {
  const written = str(evaluation.finalize(task.action, task.at));
  const foreign = run.libraries.placesFor(task);
  const module = findModule(run, written, task, foreign);
  const action = findAction(module);
  const sets = task.argumentSets.map((raw) => expectDict(evaluation, raw, `The arguments of '${written}'`));
  const args: Dict = new Map();
  for (const entry of moduleDefaults(evaluation, task, module).concat(sets, task.args)) {
    entry.forEach((raw, key) => {
      if (entry === task.args && action?.unevaluated?.includes(String(key))) return;
      const added = entry === task.args ? growth?.argument(key, evaluation) : undefined;
      const value = added ?? evaluation.entry(entry, key, raw);
      if (value !== OMIT) args.set(key, value);
    });
  }
  if (builtinName(module) === 'shell' || builtinName(module) === 'raw') {
    const shell = evaluation.variable('ansible_shell_executable');
    if (shell && shell !== '/bin/sh' && !args.get('executable')) args.set('executable', shell);
  }
  return { module, action, foreign, args };
}

/** The `environment` of a task and of the levels above it. */
export function readEnvironment(evaluation: Evaluation, gathersFacts: boolean): Record<string, string> {
  const evaluate = ({ raw, at }: Written): Value => {
    try {
      return evaluation.finalize(raw, at);
    } catch (error) {
      // A play's environment often extends `ansible_env.PATH`, which gathering is about to define.
      if (gathersFacts && error instanceof UndefinedError) return OMIT;
      throw error;
    }
  };
  const environment: Record<string, string> = {};
  for (const written of accumulated(evaluation.level, 'environment')) {
    for (const entry of isDict(written.raw) ? [written.raw] : asList(evaluate(written))) {
      // Roles write `environment: "{{ proxy_env | default('') }}"`.
      if (entry === '') continue;
      for (const [name, raw] of expectDict(evaluation, entry, 'environment')) {
        const value = evaluate({ raw, at: written.at });
        if (value !== OMIT) environment[str(name)] = str(value);
      }
    }
  }
  return environment;
}
