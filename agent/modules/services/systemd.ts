import { isChroot } from '../../facts/chroot.ts';
import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { flags } from '../../module/flags.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, str } from '../../module/params.ts';
import { initScript, startsIn } from './init-scripts.ts';
import { type Properties, provenFileState, readUnit, type Systemctl, systemctlFor } from './units.ts';

const params = {
  name: str('One unit. A name without a suffix is a service.', { aliases: ['service', 'unit'] }),
  state: choice('`restarted` and `reloaded` act every time, and start a unit that is not running.', [
    'reloaded',
    'restarted',
    'started',
    'stopped',
  ]),
  enabled: bool('Whether it starts at boot.'),
  masked: bool('Whether it is barred from starting at all.'),
  daemon_reload: bool('Have systemd read its unit files first. This alone is no change.', {
    default: false,
    aliases: ['daemon-reload'],
  }),
  daemon_reexec: bool('Have systemd execute itself anew first. This alone is no change.', {
    default: false,
    aliases: ['daemon-reexec'],
  }),
  scope: choice(
    "The system's manager, the task's user's, or the settings of all users.",
    ['system', 'user', 'global'],
    { default: 'system' },
  ),
  no_block: bool('Queue the job and do not wait for it.', { default: false }),
  force: bool('Replace links that are in the way.'),
};

type SystemdArgs = Args<typeof params>;

/** In a chroot or an image being built, units can be enabled but nothing runs. */
function isOffline(host: Host): boolean {
  return host.env.SYSTEMD_OFFLINE === '1' || isChroot(host.env);
}

async function* order(systemctl: Systemctl, verb: string, name?: string): Changes {
  const argv = [...systemctl.argv, verb, ...(name ? ['--', name] : [])];
  const { command } = yield { kind: 'run', argv, env: systemctl.env, incidental: !name };
  if (!command || command.rc === 0) return;
  const what = name ? `Unable to ${verb} service ${name}` : `failure ${command.rc} during ${verb}`;
  fail(`${what}: ${command.stdout}${command.stderr}`);
}

interface FileState {
  /** As `systemctl is-enabled` names it. */
  readonly state: string;
  readonly enabled: boolean;
}

async function fileState(
  systemctl: Systemctl,
  name: string,
  unit: Properties | undefined,
  host: Host,
): Promise<FileState> {
  const byScript = (state: string): boolean =>
    systemctl.system && !state.endsWith('disabled') && host.exists(initScript(name)) && startsIn(host, name);
  const proven = unit && systemctl.system ? provenFileState(host, name, unit) : undefined;
  if (proven) return { state: proven, enabled: proven === 'enabled' || proven === 'static' || byScript(proven) };
  const { rc, stdout } = await systemctl.query('is-enabled', '--full', '--', name);
  const [state = '', ...links] = stdout.trim().split('\n');
  if (rc !== 0) return { state, enabled: byScript(state) };
  return { state, enabled: state !== 'enabled-runtime' && (state !== 'indirect' || links.length > 0) };
}

function verbFor(state: NonNullable<SystemdArgs['state']>, activeState: string): string | undefined {
  const running = activeState === 'active' || activeState === 'activating';
  if (state === 'stopped') return running || activeState === 'deactivating' ? 'stop' : undefined;
  if (!running) return 'start';
  return { started: undefined, restarted: 'restart', reloaded: 'reload' }[state];
}

export default defineModule({
  name: 'ansible.builtin.systemd',
  summary: 'Start, stop, enable and mask systemd units. Also named `systemd_service`.',
  params,
  rules: {
    requiredBy: [
      ['state', ['name']],
      ['enabled', ['name']],
      ['masked', ['name']],
    ],
  },

  async *converge(args, host, task, { restoring }) {
    const { name, state, enabled, masked } = args;
    if (name && /[*?[]/.test(name)) fail(`'${name}' is a pattern. Name one unit, or loop over several.`);
    const systemctl = systemctlFor(host, args);
    for (const verb of flags({ 'daemon-reload': args.daemon_reload, 'daemon-reexec': args.daemon_reexec })) {
      if (isOffline(host)) task.warn(`${verb} is left out: systemd is not running here.`);
      else yield* order(systemctl, verb);
    }
    if (!name) return { name: name ?? null, status: {} };
    // A unit that crashed again and again on the bad file has used up its starts, and would be refused one on the good file.
    if (restoring && state && state !== 'stopped') {
      const argv = [...systemctl.argv, 'reset-failed', '--', name];
      yield { kind: 'run', argv, env: systemctl.env, incidental: true };
    }

    // A unit that is meant to be off is seldom in systemd's memory, and no link on disk shows that it is disabled.
    const brief = task.resultUnread === true && state !== 'stopped' && enabled !== false && !masked;
    const unit = args.scope === 'global' ? undefined : await readUnit(systemctl, name, host, task, brief);
    const load = unit?.get('LoadState');
    const onDisk = unit && masked === undefined ? undefined : (await fileState(systemctl, name, unit, host)).state;
    const known = unit ? load !== 'not-found' : Boolean(onDisk) && onDisk !== 'not-found';
    const isMasked = onDisk ? onDisk === 'masked' : load === 'masked';
    if (known && !isMasked && load !== 'masked' && unit?.has('LoadError'))
      fail(`Error loading unit file '${name}': ${unit.get('LoadError')}`);

    if (masked !== undefined && masked !== isMasked) yield* order(systemctl, masked ? 'mask' : 'unmask', name);
    if ((enabled !== undefined || state) && !known && !host.exists(initScript(name)))
      fail(`Could not find the requested service ${name}: host`);
    if (enabled !== undefined) {
      // Unmasking uncovers the unit's own state, which what was read before does not show.
      const now = await fileState(
        systemctl,
        name,
        masked === undefined || masked === isMasked ? unit : undefined,
        host,
      );
      if (enabled !== now.enabled) yield* order(systemctl, enabled ? 'enable' : 'disable', name);
    }
    const activeState = unit?.get('ActiveState');
    if (state && activeState) {
      const verb = verbFor(state, activeState);
      if (verb) yield* order(systemctl, verb, name);
    } else if (state && isOffline(host)) task.warn(`${name} is not ${state}: systemd is not running here.`);
    else if (state)
      fail(`Service is in unknown state: ${(await systemctl.query('show', '--', name)).stderr.trim()}`, { status: {} });
    return { name, status: unit ?? {}, enabled, state: state && (state === 'stopped' ? state : 'started') };
  },
});
