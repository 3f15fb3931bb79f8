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

/** What was read for later tasks, until a command is run or a unit's files may have changed. */
function aheadOf(systemctl: Systemctl, host: Host): { at: number; blocks: Promise<Map<string, string>> | undefined } {
  return host.cached(systemctl.argv.join(' '), UNIT_TREES, () => ({ at: 0, blocks: undefined }));
}

/** What `systemctl show` prints of each unit. Empty if it fails. */
async function show(systemctl: Systemctl, names: readonly string[]): Promise<Map<string, string>> {
  const { rc, stdout } = await systemctl.query('show', '--', ...names);
  const blocks = stdout.split('\n\n');
  if (rc !== 0 || !stdout || blocks.length !== names.length) return new Map();
  return new Map(names.map((name, index) => [name, blocks[index] ?? '']));
}

async function upcomingUnits(task: TaskContext): Promise<string[]> {
  const names = new Set(await task.upcoming(UNIT_MODULES, 'name'));
  return [...names].filter((name) => PLAIN_NAME.test(name)).slice(0, MOST_AHEAD);
}

/** Asks about the units that the play names and does not wait, so that systemd answers while other tasks run. */
export async function askEarly(host: Host, task: TaskContext): Promise<void> {
  const names = await upcomingUnits(task);
  if (names.length === 0 || !host.exists('/run/systemd/system') || !host.which('systemctl')) return;
  const systemctl = systemctlFor(host);
  // Whatever goes wrong here, the task that needs the answer will meet and report.
  const blocks = show(systemctl, names).catch(() => new Map());
  Object.assign(aheadOf(systemctl, host), { at: Date.now(), blocks });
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
  const ahead = aheadOf(systemctl, host);
  const take = async (): Promise<string | undefined> => {
    const blocks = await ahead.blocks;
    const block = blocks?.get(name);
    blocks?.delete(name);
    return block;
  };
  const early = Date.now() - ahead.at < FRESH_MILLISECONDS ? await take() : undefined;
  // A unit that was missing may have been written since.
  if (early?.includes('\nLoadState=loaded')) return parseProperties(early);

  const later = systemctl.system ? (await upcomingUnits(task)).filter((other) => other !== name) : [];
  for (const others of later.length > 0 ? [later, []] : [[]]) {
    Object.assign(ahead, { at: Date.now(), blocks: show(systemctl, [name, ...others]) });
    const own = await take();
    if (own) return parseProperties(own);
  }
  return undefined;
}

const CONFIGURATION = '/etc/systemd/system';

/**
 * What `systemctl is-enabled` would say, or nothing if it has to be asked. systemd remembers `UnitFileState` until it is
 * reloaded, so it counts only where the links on disk bear it out.
 */
export function provenFileState(host: Host, name: string, unit: Properties): string | undefined {
  const [id, state] = [unit.get('Id'), unit.get('UnitFileState')];
  if (id !== name && id !== `${name}.service`) return undefined;
  if (host.readLink(`${CONFIGURATION}/${id}`) === '/dev/null') return state === 'masked' ? state : undefined;
  const linked = (folder: string): boolean => host.lstat(`${CONFIGURATION}/${folder}/${id}`) !== undefined;
  if (state === 'static' || (state === 'enabled' && linked('multi-user.target.wants'))) return state;
  const wanted = host.list(CONFIGURATION).some((folder) => /\.(wants|requires)$/.test(folder) && linked(folder));
  return state === (wanted ? 'enabled' : 'disabled') ? state : undefined;
}
