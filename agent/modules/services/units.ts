import type { CommandResult, Host } from '../../host/host.ts';
import type { TaskContext } from '../../module/module.ts';

/** What `systemctl show` prints of one unit. */
export type Properties = Map<string, string>;

/** systemctl in one scope, as one task uses it. */
export interface Systemctl {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly system: boolean;
  query(...words: string[]): Promise<CommandResult>;
}

/** Services start and die by themselves, so what was read ahead is soon too old to trust. */
const FRESH_MILLISECONDS = 1000;
const MOST_AHEAD = 24;
const PLAIN_NAME = /^\w[\w.:-]*(@[\w:-][\w.:-]*)?$/;
const UNIT_MODULES = ['ansible.builtin.systemd', 'ansible.builtin.service'];

export function parseProperties(block: string): Properties {
  const properties: Properties = new Map();
  for (const line of block.split('\n')) {
    const equals = line.indexOf('=');
    if (equals > 0) properties.set(line.slice(0, equals), line.slice(equals + 1));
  }
  return properties;
}

/**
 * Reads a unit, and with the same process those that later tasks name. Each reading serves once, so a task that is
 * retried until its unit is ready sees it anew. Gives nothing if systemd cannot be asked.
 */
export async function showUnit(
  systemctl: Systemctl,
  name: string,
  host: Host,
  task: TaskContext,
): Promise<Properties | undefined> {
  const ahead = host.cached(systemctl.argv.join(' '), [], () => ({ at: 0, blocks: new Map<string, string>() }));
  const early = Date.now() - ahead.at < FRESH_MILLISECONDS ? ahead.blocks.get(name) : undefined;
  ahead.blocks.delete(name);
  // A unit that was missing may have been written since.
  if (early?.includes('\nLoadState=loaded')) return parseProperties(early);

  const upcoming = systemctl.system ? await task.upcoming(UNIT_MODULES, 'name') : [];
  const later = [...new Set(upcoming)].filter((other) => other !== name && PLAIN_NAME.test(other)).slice(0, MOST_AHEAD);
  for (const others of later.length > 0 ? [later, []] : [[]]) {
    const { rc, stdout } = await systemctl.query('show', '--', name, ...others);
    const [own, ...blocks] = stdout.split('\n\n');
    if (rc !== 0 || !own || blocks.length !== others.length) continue;
    ahead.at = Date.now();
    ahead.blocks = new Map(others.map((other, index) => [other, blocks[index] ?? '']));
    return parseProperties(own);
  }
  return undefined;
}

const CONFIGURATION = '/etc/systemd/system';

/**
 * systemd remembers `UnitFileState` until it is reloaded, so it counts only where the links on disk bear it out.
 * Gives nothing if `systemctl is-enabled` has to be asked.
 */
export function provenEnabled(host: Host, name: string, unit: Properties): boolean | undefined {
  const [id, state] = [unit.get('Id'), unit.get('UnitFileState')];
  if (id !== name && id !== `${name}.service`) return undefined;
  const linked = (folder: string): boolean => host.lstat(`${CONFIGURATION}/${folder}/${id}`) !== undefined;
  if (state === 'enabled' && linked('multi-user.target.wants')) return true;
  if (state === 'static') return true;
  const wanted = host.list(CONFIGURATION).some((folder) => /\.(wants|requires)$/.test(folder) && linked(folder));
  return state === (wanted ? 'enabled' : 'disabled') ? wanted : undefined;
}

/**
 * Proves from files alone that a service is running, is not masked and, if asked, starts at boot. systemd keeps a link
 * in /run/systemd/units for journald from a service's start until it is inactive or has failed. False only means that
 * systemd has to be asked.
 */
export function provenRunning(host: Host, name: string, enabled: boolean): boolean {
  const id = name.endsWith('.service') ? name : `${name}.service`;
  return (
    host.lstat(`/run/systemd/units/invocation:${id}`) !== undefined &&
    host.readLink(`${CONFIGURATION}/${id}`) !== '/dev/null' &&
    (!enabled || host.exists(`${CONFIGURATION}/multi-user.target.wants/${id}`))
  );
}
