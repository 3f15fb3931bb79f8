import { catalogueOf } from '#shared/jinja/plugins.ts';
import type { Expression } from '#shared/jinja/tree.ts';
import { handlerName } from '#shared/playbook/handlers.ts';
import { accumulated } from '#shared/playbook/keywords.ts';
import { builtinName, type Play, type Task } from '#shared/playbook/model.ts';
import { isUnguardedCommand, type OnceForm, onceForm } from '#shared/playbook/once.ts';
import { fingerprint } from '#shared/playbook/role.ts';
import { isListed, placeName } from '#shared/scope/placement.ts';
import { type Position, positionOf } from '#shared/source/position.ts';
import { shortName } from '#shared/text/short-name.ts';
import type { Key } from './scan.ts';
import { type Site, tell } from './site.ts';

const FORMS: Readonly<Partial<Record<OnceForm, string>>> = {
  command: 'this command has no creates, removes or changed_when',
  restart: 'this restart or reload is not in a handler',
  import: 'this database import has no guard',
  reset: 'this firewall reset has no guard',
};
/** `mode: 644` is the number 644, which is 01204. A true octal spelling would not give these usual digits by chance. */
const DECIMAL_MODES = /^[1-7]?[4-7][0-7][0-7]$/;

function lintMode(site: Site, task: Task): void {
  for (const key of ['mode', 'directory_mode']) {
    const mode = task.args.get(key);
    // Up to 0777, a decimal number is only suspect if it gives others more than the owner, or a write with no read.
    const bits = typeof mode === 'bigint' ? Number(mode) : 0;
    const [owner, group, others] = [(bits >> 6) & 7, (bits >> 3) & 7, bits & 7];
    const odd = (group | others) & ~owner || others & ~group || [owner, group, others].some((part) => (part & 6) === 2);
    if (!DECIMAL_MODES.test(String(bits)) || !odd) continue;
    const message = `${key}: ${bits} is a decimal number, and gives the permissions 0${bits.toString(8)}`;
    tell(site, {
      level: 'warning',
      message,
      at: positionOf(task.args, key) ?? task.at,
      hint: `Write '0${bits}', in quotes.`,
    });
  }
}

function lintRepeats(site: Site, task: Task, module: string): void {
  const { root, revision } = site.cohort.survey;
  const form = onceForm(task, module, task.args);
  const conditional = accumulated(task, 'when').length > 0 && !site.certain;
  if (task.handler || isListed(revision.settings.repeat, task, root)) return;
  if (form && FORMS[form]) {
    const held = conditional ? 'unless its `when` looks at the host, it runs' : 'it runs';
    const hint = 'To run it at every tick, add to towline.yml: repeat: [FILE:LINE]';
    tell(site, {
      level: 'note',
      message: `${FORMS[form]}, so ${held} once for each revision and is then held`,
      at: task.at,
      hint,
    });
  } else if (!conditional && isUnguardedCommand(task, module, task.args) && task.keywords.has('register')) {
    const hint = "If it only looks, add 'changed_when: false'.";
    tell(site, {
      level: 'warning',
      message: 'this command runs, and reports a change, at every tick',
      at: task.at,
      hint,
    });
  }
}

/** Modules whose result is text on the host, so that text that always differs always changes it. */
const WRITERS = /^(ansible\.builtin\.)?(template|copy|lineinfile|blockinfile|user|cron)$/;

function unsteadiness(node: Expression, keys: readonly Key[]): [what: string, hint: string] | undefined {
  const name = node.kind === 'name' || node.kind === 'filter' ? shortName(node.name) : undefined;
  const [first] = keys;
  const member = first && 'value' in first ? first.value : undefined;
  if (node.kind === 'name') {
    const isClock =
      ['now', 'ansible_date_time', 'template_run_date'].includes(node.name) ||
      (name === 'ansible_facts' && member === 'date_time');
    return isClock && !/^tz|^year$/.test(String(member)) ? ['the time', 'Leave it out.'] : undefined;
  }
  if (node.kind !== 'filter') return undefined;
  const has = (key: string): boolean => node.args.keywords.some(([written]) => written === key);
  if (name === 'password_hash' && !has('salt') && node.args.positional.length < 2) {
    return [
      'a hash with a random salt',
      "Give a salt, as in password_hash('sha512', 65534 | random(seed=inventory_hostname) | string).",
    ];
  }
  return (name === 'random' || name === 'shuffle') && !has('seed')
    ? ['a random value', 'Add seed=inventory_hostname.']
    : undefined;
}

export function lintExpression(
  site: Site,
  node: Expression,
  keys: readonly Key[],
  at: () => Position | undefined,
): void {
  if ((node.kind === 'filter' || node.kind === 'test') && !catalogueOf(node.kind).find(node.name)) {
    tell(site, {
      level: 'warning',
      message: `the ${node.kind} '${node.name}' is not supported`,
      at: at(),
      hint: 'Python plugins do not run. Rewrite it with built-in ones, or set its result as a variable.',
    });
  }
  const { action, args } = site.level as Partial<Task>;
  const sets = builtinName(action ?? '') === 'set_fact';
  if (
    typeof action !== 'string' ||
    !(sets || WRITERS.test(action)) ||
    args?.get('force') === false ||
    args?.get('update_password') === 'on_create'
  )
    return;
  const [what, hint] = unsteadiness(node, keys) ?? [];
  if (what)
    tell(site, {
      level: 'warning',
      message: sets
        ? `this sets a variable to ${what}, so a task that writes it would change at every tick`
        : `this puts ${what} in what a task writes, so the task would change at every tick`,
      at: at(),
      hint,
    });
}

/** A host knows of its own `group_by` alone, and would go on with a list that lacks the others. */
export function lintGroup(site: Site, [key]: readonly Key[], at: Position | undefined): void {
  const { changes, survey } = site.cohort;
  const group = key && 'value' in key ? String(key.value) : '';
  const { inventory } = survey.revision;
  if (!changes.groups.includes(group) || inventory.hosts.length < 2 || inventory.groupNames(site.host).includes(group))
    return;
  const message = `a host cannot know which others group_by puts in '${group}'`;
  // A group that the inventory fills may well be whole as it is.
  const level = inventory.groups.get(group)?.length ? 'warning' : 'error';
  tell(site, { level, message, at, hint: "List the group's hosts in the inventory." });
}

export function lintTask(site: Site, task: Task, module: string): void {
  lintMode(site, task);
  lintRepeats(site, task, module);
  if (task.keywords.has('throttle'))
    tell(site, { level: 'note', message: 'throttle: hosts take turns, by a lease from the server', at: task.at });
}

function doesTheSame(a: Task, b: Task): boolean {
  const call = ({ action, args, keywords }: Task): string =>
    fingerprint([builtinName(action), args, keywords.get('when') ?? null]);
  return call(a) === call(b);
}

export function lintPlay(site: Site, play: Play): void {
  const { scopes, survey } = site.cohort;
  const named = new Map<string | undefined, Task>();
  for (const handler of play.handlers.toReversed().flat()) {
    const name = handlerName(scopes, handler);
    const winner = named.getOrInsert(name, handler);
    const place = placeName(winner.at, survey.root);
    if (name === undefined || doesTheSame(winner, handler)) continue;
    tell(site, {
      level: 'warning',
      message: `notifying '${name}' runs the handler at ${place}, and not this one of the same name`,
      at: handler.at,
    });
  }
  if (play.keywords.has('serial')) {
    const message =
      'serial: hosts take turns, by a lease from the server that lasts from the first change through the handlers';
    tell(site, { level: 'note', message, at: positionOf(play.keywords, 'serial') });
  }
}
