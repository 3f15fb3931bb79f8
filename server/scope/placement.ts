import { resolve } from 'node:path';
import { LOCAL_NAMES } from '#shared/inventory/inventory.ts';
import { builtinName, playOf, type Task } from '#shared/playbook/model.ts';
import { isInside } from '#shared/scope/paths.ts';
import {
  inherited,
  isForController,
  isListed,
  isPortable,
  isRunOnce,
  onlyReads,
  PATH_ARGUMENTS,
} from '#shared/scope/placement.ts';
import { ADD_HOST, controllerTask, foreignDelegate, PROMPT } from '#shared/scope/refusals.ts';
import { sourceOf } from '#shared/values/value.ts';
import { needFiles } from './files.ts';
import { SELF, withTexts } from './possible.ts';
import { need, type Site, tell } from './site.ts';
import { isKnown, UNKNOWN } from './unknown.ts';

function refuse(site: Site, refusal: { message: string; hint: string }): void {
  tell(site, { ...refusal, level: site.certain ? 'error' : 'warning', at: site.level.at });
}

/** What a task in the controller's place reads of the project is sent, and what it makes may be read later. */
function followPaths(site: Site, task: Task, module: string): void {
  const { root } = site.cohort.survey;
  for (const key of PATH_ARGUMENTS.filter((each) => task.args.has(each))) {
    withTexts(site, task.args.get(key) ?? null, (text, here) => {
      const path = text.startsWith(UNKNOWN) ? text : resolve(playOf(task).folder, text);
      if (!onlyReads(module)) need(here, { kind: 'staged', path });
      else if (isInside(root, path) && path !== root)
        needFiles(here, 'files', path, task.at, { vault: 'header', folders: true });
    });
  }
}

export function checkRunOnce(site: Site, task: Task): void {
  const { first } = site.cohort.surveyed(playOf(task));
  const name = task.keywords.get('register');
  const exported = typeof name === 'string' && site.cohort.survey.revision.settings.exports.includes(name);
  const message = `run_once: only ${first ?? "the play's first host"} runs this, and other hosts do not wait for it`;
  const otherwise = task.handler
    ? 'run_once: this handler runs only if the first host itself notifies it'
    : playOf(task).keywords.has('serial') &&
      'run_once: a controller runs this in each batch of serial, and here only the first host does';
  if (otherwise) tell(site, { level: 'warning', message: otherwise, at: task.at });
  if (exported && first)
    need(site, { kind: 'peer', owners: [first], key: name, guessed: true, folder: playOf(task).folder, at: task.at });
  if (typeof name !== 'string' || exported) tell(site, { level: 'note', message, at: task.at });
  else {
    const hint = `If they need it, add to towline.yml: exports: [${name}]`;
    tell(site, { level: 'warning', message: `${message}; on them, reading '${name}' fails`, at: task.at, hint });
  }
}

function checkTarget(site: Site, task: Task, module: string, delegate: string): void {
  const { root, revision } = site.cohort.survey;
  const isLocalhost = LOCAL_NAMES.includes(site.host);
  const onController = !isLocalhost && isForController(task, module, delegate === SELF ? undefined : delegate);
  const everywhere =
    isPortable(task, module, (name) => sourceOf(task.args.get(name)), onController) ||
    (onController && isListed(revision.settings.delegate_locally, task, root));
  const runOnce = isRunOnce(task);
  if (onController || isLocalhost) followPaths(site, task, module);
  if (onController && !everywhere) refuse(site, controllerTask(task, root));
  else if (onController)
    tell(site, {
      level: 'note',
      message: 'this task is meant for a controller, and each host runs it for itself',
      at: task.at,
    });
  else if (runOnce && !everywhere && !isLocalhost) checkRunOnce(site, task);
  if (delegate === SELF || LOCAL_NAMES.includes(delegate)) return;
  // Only the first host runs it, and there the delegate may be the host itself.
  if (runOnce && !everywhere && delegate === site.cohort.surveyed(playOf(task)).first) return;
  refuse(
    { ...site, certain: site.certain && isKnown(delegate) },
    foreignDelegate(isKnown(delegate) ? delegate : 'another host'),
  );
}

/** Tells what becomes of a task that assumes a controller. */
export function checkPlacement(site: Site, task: Task, module: string): void {
  const name = builtinName(module);
  if (name === 'add_host') refuse(site, ADD_HOST);
  if (name === 'pause' && !task.args.has('seconds') && !task.args.has('minutes'))
    refuse({ ...site, certain: false }, PROMPT);
  if (name === 'reboot')
    tell(site, { level: 'note', message: 'the host reports, reboots, and converges again at boot', at: task.at });
  // An include's own `delegate_to` moves nothing.
  const delegate = name.startsWith('include_') ? undefined : inherited(task, 'delegate_to');
  if (delegate === undefined) checkTarget(site, task, module, SELF);
  else withTexts(site, delegate, (text, here) => checkTarget(here, task, module, text || SELF), { ownName: SELF });
}
