import { itemsAt } from '#shared/playbook/keywords.ts';
import { builtinName, playOf, type Task } from '#shared/playbook/model.ts';
import { repr } from '#shared/python/repr.ts';
import { isRunOnce } from '#shared/scope/placement.ts';
import { type Raw, sourceOf } from '#shared/values/value.ts';
import { verdictOf } from './conditions.ts';
import { needLoaded } from './files.ts';
import { ask, type Site, tell } from './site.ts';
import { attempt } from './unknown.ts';
import { holdsVolatile, View } from './view.ts';

/** Facts, a password that is not kept, and a command's output. */
const OF_THE_HOST = /\bansible_(?!play_|check_mode|version|run_tags|skip_tags)|\/dev\/null|['"]pipe['"]/;
const HINT = 'Name the host whose value all should use, as in hostvars[ansible_play_hosts_all[0]].NAME.';

function compare(site: Site, first: string, what: string, written: Raw[], answer: (view: View) => unknown): void {
  needLoaded(site, site.level.at);
  const theirs = answer(new View(site, first));
  // The first host's `vars_files` are not these hosts'.
  site.cohort.read.clear();
  const differs = (view: View): boolean => {
    const own = answer(view);
    return own !== undefined && theirs !== undefined && own !== theirs;
  };
  const start = `a controller takes ${what} from ${first} for all hosts. Here each host works out its own`;
  const { at } = site.level;
  if (theirs === undefined && written.some((raw) => holdsVolatile(raw) || OF_THE_HOST.test(sourceOf(raw) ?? '')))
    tell(site, { level: 'warning', message: `${start}, and they may differ`, at, hint: HINT });
  // Even behind a `when`, since no host would fail at it: each would go on with its own value.
  ask(site, differs, String, (does, branch) => {
    if (does) tell(branch, { level: 'error', message: `${start}, and they differ`, at, hint: HINT });
  });
}

/** A controller evaluates `set_fact` with `run_once` for the play's first host alone, and gives the result to all. */
export function checkSharedFacts(site: Site, task: Task, module: string): void {
  const { first, hosts } = site.cohort.surveyed(playOf(task));
  if (builtinName(module) !== 'set_fact' || !isRunOnce(task) || first === undefined || hosts.size < 2) return;
  for (const [name, raw] of task.args)
    compare(site, first, `'${name}'`, [raw], (view) =>
      holdsVolatile(raw) ? undefined : attempt(() => repr(view.templar.finalize(raw))),
    );
}

/** The same goes for the `when` of such a task, and of one that ends the play. */
export function checkSharedCondition(site: Site, task: Task): void {
  const { first, hosts } = site.cohort.surveyed(playOf(task));
  const name = builtinName(task.action);
  const ends = name === 'meta' && /^end_(play|batch)$/.test(sourceOf(task.args.get('_raw_params')) ?? '');
  if (!(ends || (name === 'set_fact' && isRunOnce(task))) || first === undefined || hosts.size < 2) return;
  const conditions = itemsAt(task.keywords, 'when');
  compare(site, first, "this task's `when`", [], (view) => verdictOf(view, conditions).holds);
}
