import type { Diff } from '#shared/events/events.ts';
import { stateDiff } from '../../driver/diff.ts';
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

/** Gives the line that tells of it in `msg`. */
async function* execute(host: Host, [tool, ...args]: [string, ...string[]], diff: Diff | undefined): Changes<string> {
  const argv = [program(host, tool), ...args];
  yield* run(argv, { diff });
  return `executed \`${argv.join(' ')}\``;
}

async function* setZone(host: Host, name: string, diff: Diff): Changes<string> {
  if (canAskSystemd(host, 'timedatectl')) return yield* execute(host, ['timedatectl', 'set-timezone', name], diff);
  yield* ensureLink(host, '/etc/localtime', `${ZONES}/${name}`, { diff });
  if (host.exists('/etc/timezone')) yield* ensureFile(host, '/etc/timezone', `${name}\n`, { diff: false });
  return `linked /etc/localtime to ${name}`;
}

function setClock(host: Host, local: boolean, diff: Diff | undefined): Changes<string> {
  if (canAskSystemd(host, 'timedatectl'))
    return execute(host, ['timedatectl', 'set-local-rtc', local ? 'yes' : 'no'], diff);
  return execute(host, ['hwclock', '--systohc', local ? '--localtime' : '--utc'], diff);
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
    const diff = stateDiff({ before, after: { name, hwclock } });
    const done: string[] = [];
    if (name !== undefined) {
      if (name.split('/').includes('..') || !host.stat(`${ZONES}/${name}`)?.isFile())
        fail(`given timezone "${name}" is not available`);
      host.manages('/etc/localtime');
      if (name !== before.name) done.push(yield* setZone(host, name, diff));
    }
    if (hwclock !== before.hwclock)
      done.push(yield* setClock(host, hwclock === 'local', done.length === 0 ? diff : undefined));
    return { msg: done.join('\n') || undefined };
  },
});
