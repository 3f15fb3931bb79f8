import type { CommandResult, Host } from '../../host/host.ts';
import { flags } from '../../module/flags.ts';
import type { TaskContext } from '../../module/module.ts';
import { program } from '../../module/run.ts';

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
const UNIT_TREES = ['/etc', '/run', '/lib', '/usr'];
const UNIT_MODULES = ['ansible.builtin.systemd', 'ansible.builtin.service'];

export function parseProperties(block: string): Properties {
  const properties: Properties = new Map();
  for (const line of block.split('\n')) {
    const equals = line.indexOf('=');
    if (equals > 0) properties.set(line.slice(0, equals), line.slice(equals + 1));
  }
  return properties;
}

interface Manner {
  readonly scope?: string;
  readonly no_block?: boolean;
  readonly force?: boolean | undefined;
}

export function systemctlFor(host: Host, { scope = 'system', no_block, force }: Manner = {}): Systemctl {
  const system = scope === 'system';
  const argv = [
    program(host, 'systemctl'),
    ...flags({ [`--${scope}`]: !system, '--no-block': no_block, '--force': force }),
  ];
  const env = { XDG_RUNTIME_DIR: host.env.XDG_RUNTIME_DIR ?? `/run/user/${host.uid}` };
  return { argv, env, system, query: (...words) => host.query({ argv: [...argv, ...words], env }) };
}

/** A way to ask about several units with one process. It has an entry for each name, or none if it fails. */
type Query = (systemctl: Systemctl, names: readonly string[], host: Host) => Promise<Map<string, Properties>>;

/** All that systemd knows of each unit. */
async function show(systemctl: Systemctl, names: readonly string[]): Promise<Map<string, Properties>> {
  const { rc, stdout } = await systemctl.query('show', '--', ...names);
  const blocks = stdout.split('\n\n');
  if (rc !== 0 || !stdout || blocks.length !== names.length) return new Map();
  return new Map(names.map((name, index) => [name, parseProperties(blocks[index] ?? '')]));
}

/** Only each unit's state, in half the time. It knows nothing of an alias, or of a unit that is not in memory. */
async function list({ argv, env }: Systemctl, names: readonly string[], host: Host): Promise<Map<string, Properties>> {
  const ids = names.flatMap((name) => [name, `${name}.service`]);
  const words = ['list-units', '--all', '--full', '--plain', '--no-legend', '--', ...ids];
  const { stdout } = await host.query({ argv: [...argv, ...words], env, brief: true });
  const rows = stdout.split('\n').map((line) => line.trim().split(/ +/));
  const stateOf = (name: string): Properties => {
    const [Id = '', LoadState = '', ActiveState = ''] = rows.find(([id]) => isIdOf(name, id)) ?? [];
    return new Map(Object.entries({ Id, LoadState, ActiveState }));
  };
  return new Map(names.map((name) => [name, stateOf(name)]));
}

function isIdOf(name: string, id: string | undefined): boolean {
  return id === name || id === `${name}.service`;
}

interface Ahead {
  at: number;
  units: Promise<Map<string, Properties>> | undefined;
}

/** What was read for later tasks, until a command is run or a unit's files may have changed. */
function aheadOf(query: Query, systemctl: Systemctl, host: Host): Ahead {
  return host.cached([query.name, ...systemctl.argv].join(' '), UNIT_TREES, () => ({ at: 0, units: undefined }));
}

async function upcomingUnits(task: TaskContext): Promise<string[]> {
  const names = new Set(await task.upcoming(UNIT_MODULES, 'name'));
  return [...names].filter((name) => PLAIN_NAME.test(name)).slice(0, MOST_AHEAD);
}

/** Asks about the units that the play names and does not wait, so that systemd answers while other tasks run. */
export async function askEarly(host: Host, task: TaskContext): Promise<void> {
  // A run that shows every result has no use for states alone.
  const names = task.resultUnread ? await upcomingUnits(task) : [];
  if (names.length === 0 || !host.exists('/run/systemd/system') || !host.which('systemctl')) return;
  const systemctl = systemctlFor(host);
  // Whatever goes wrong here, the task that needs the answer will meet and report.
  const units = list(systemctl, names, host).catch(() => new Map());
  Object.assign(aheadOf(list, systemctl, host), { at: Date.now(), units });
}

/**
 * Reads a unit, and with the same process those that later tasks name. Each reading serves once, so a task that is
 * retried until its unit is ready sees it anew.
 */
async function read(
  query: Query,
  systemctl: Systemctl,
  name: string,
  host: Host,
  task: TaskContext,
): Promise<Properties | undefined> {
  const ahead = aheadOf(query, systemctl, host);
  const take = async (): Promise<Properties | undefined> => {
    const units = await ahead.units;
    const unit = units?.get(name);
    units?.delete(name);
    return unit;
  };
  const early = Date.now() - ahead.at < FRESH_MILLISECONDS ? await take() : undefined;
  // A unit that was missing may have been written since, which only `show` would find.
  if (early && (query === list || early.get('LoadState') !== 'not-found')) return early;

  const later = systemctl.system ? (await upcomingUnits(task)).filter((other) => other !== name) : [];
  for (const others of later.length > 0 ? [later, []] : [[]]) {
    Object.assign(ahead, { at: Date.now(), units: query(systemctl, [name, ...others], host) });
    const own = await take();
    if (own) return own;
  }
  return undefined;
}

/** Gives nothing if systemd cannot be asked. With `brief`, a loaded unit may come with only its Id and states. */
export async function readUnit(
  systemctl: Systemctl,
  name: string,
  host: Host,
  task: TaskContext,
  brief: boolean,
): Promise<Properties | undefined> {
  const listed = brief ? await read(list, systemctl, name, host, task) : undefined;
  return listed?.get('LoadState') === 'loaded' ? listed : read(show, systemctl, name, host, task);
}

const CONFIGURATION = '/etc/systemd/system';

/**
 * What `systemctl is-enabled` would say, or nothing if it has to be asked. systemd remembers `UnitFileState` until it is
 * reloaded, so it counts only where the links on disk bear it out.
 */
export function provenFileState(host: Host, name: string, unit: Properties): string | undefined {
  const [id, state] = [unit.get('Id'), unit.get('UnitFileState')];
  if (!isIdOf(name, id)) return undefined;
  if (host.readLink(`${CONFIGURATION}/${id}`) === '/dev/null') return state === 'masked' ? state : undefined;
  if (state === 'static') return state;
  const linked = (folder: string): boolean => host.lstat(`${CONFIGURATION}/${folder}/${id}`) !== undefined;
  const wanted =
    linked('multi-user.target.wants') ||
    host.list(CONFIGURATION).some((folder) => /\.(wants|requires)$/.test(folder) && linked(folder));
  if (wanted) return state === undefined || state === 'enabled' ? 'enabled' : undefined;
  return state === 'disabled' ? state : undefined;
}
