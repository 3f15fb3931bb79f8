import type { Diff } from '#shared/events/events.ts';
import { toJson } from '#shared/python/json.ts';
import { dict } from '#shared/values/plain.ts';
import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { ensureFile, ensureLink } from '../../module/ensure.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, str } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';
import { canAskSystemd } from './systemd.ts';

const ZONES = '/usr/share/zoneinfo';

/** As localtime(5) defines it: the link's target names the zone, and no file means UTC. */
function currentZone(host: Host): string {
  if (!host.lstat('/etc/localtime')) return 'UTC';
  return /zoneinfo\/(.+)/.exec(host.readLink('/etc/localtime') ?? '')?.[1] ?? 'n/a';
}

function currentClock(host: Host): string {
  return host.readText('/etc/adjtime')?.split('\n')[2] === 'LOCAL' ? 'local' : 'UTC';
}

async function* setZone(host: Host, name: string, diff: Diff): Changes {
  if (canAskSystemd(host, 'timedatectl')) yield* run(['timedatectl', 'set-timezone', '--', name], { diff });
  else {
    yield* ensureLink(host, '/etc/localtime', `${ZONES}/${name}`, { diff });
    if (host.exists('/etc/timezone')) yield* ensureFile(host, '/etc/timezone', `${name}\n`, { diff: false });
  }
}

async function* setClock(host: Host, local: boolean, diff: Diff | undefined): Changes {
  if (canAskSystemd(host, 'timedatectl')) yield* run(['timedatectl', 'set-local-rtc', local ? 'yes' : 'no'], { diff });
  else yield* run([program(host, 'hwclock'), '--systohc', local ? '--localtime' : '--utc'], { diff });
}

export default defineModule({
  name: 'community.general.timezone',
  summary: "Set the host's time zone.",
  params: {
    name: str('A zone such as Europe/Lisbon.'),
    hwclock: choice('What the hardware clock shows.', ['local', 'UTC'], { aliases: ['rtc'] }),
  },
  rules: { oneOf: [['name', 'hwclock']] },

  async *converge({ name, hwclock }, host) {
    const before = { name: name && currentZone(host), hwclock: hwclock && currentClock(host) };
    const show = (state: typeof before): string => `${toJson(dict(state), { indent: 4, sortKeys: true })}\n`;
    const diff = { before: show(before), after: show({ name, hwclock }) };
    if (name !== undefined) {
      if (name.split('/').includes('..') || !host.stat(`${ZONES}/${name}`)?.isFile())
        fail(`given timezone "${name}" is not available`);
      host.manages('/etc/localtime');
      if (name !== before.name) yield* setZone(host, name, diff);
    }
    if (hwclock !== before.hwclock) yield* setClock(host, hwclock === 'local', name === before.name ? diff : undefined);
  },
});
