import { setTimeout as pause } from 'node:timers/promises';
import { compileRegex, type Match, type Regex } from '#shared/python/regex.ts';
import type { Host } from '../../host/host.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, choice, int, path, str, strings } from '../../module/params.ts';
import { activeConnections, knock, TCP_STATES } from './ports.ts';

const params = {
  port: int('The TCP port to wait for.'),
  host: str('The address of `port`.', { default: '127.0.0.1' }),
  path: path('The file to wait for.'),
  state: choice(
    'What to wait for. `drained` is a port with no connection.',
    ['started', 'present', 'stopped', 'absent', 'drained'],
    { default: 'started' },
  ),
  search_regex: str('Also wait until the file, or what the port sends, matches this.'),
  timeout: int('Seconds to wait at most. With no port or path, seconds to sleep.', { default: 300 }),
  delay: int('Seconds to wait before the first look.', { default: 0 }),
  sleep: int('Seconds between looks, at most.', { default: 1 }),
  connect_timeout: int('Seconds that one connection may take.', { default: 5 }),
  active_connection_states: strings('The TCP states that count against `drained`.', {
    default: ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'],
  }),
  exclude_hosts: strings('Peers whose connections do not count against `drained`.'),
  msg: str('The message to fail with.'),
};

type Wait = Args<typeof params>;

function checkArguments({ port, path, state, exclude_hosts, active_connection_states }: Wait): void {
  if (port && path) fail('wait_for takes a port or a path, not both');
  if (path && (state === 'stopped' || state === 'drained')) fail(`state ${state} is for a port, not for a path`);
  if (exclude_hosts && state !== 'drained') fail('exclude_hosts is only for state drained');
  const unknown = active_connection_states.find((name) => !TCP_STATES.includes(name));
  if (unknown) fail(`${unknown} is not a TCP state. Those are: ${TCP_STATES.join(', ')}`);
}

/** Whether the wait is over. */
async function look(args: Wait, host: Host, regex: Regex | undefined, deadline: number): Promise<Match | boolean> {
  const { port = 0, path, state } = args;
  if (state === 'drained')
    return (await activeConnections(host, args.host, port, args.active_connection_states, args.exclude_hosts)) === 0;
  const gone = state === 'stopped' || state === 'absent';
  if (!path) {
    const found = await knock(args.host, port, {
      seconds: args.connect_timeout,
      deadline,
      regex: gone ? undefined : regex,
    });
    return gone ? !found : found !== false;
  }
  if (gone || !regex) return host.exists(path) !== gone;
  let text = '';
  if (host.stat(path)?.isFile()) {
    // A log may be huge. Each piece is searched along with the one before it, so a match may span the two.
    for (const piece of host.chunks(path)) {
      text = text.slice(text.lastIndexOf('\n', text.length - (1 << 20)) + 1) + piece.toString();
      const match = regex.search(text);
      if (match) return match;
    }
  }
  return false;
}

function timeoutMessage({ host, port, path, state, search_regex }: Wait): string {
  const place = path ?? `${host}:${port}`;
  if (state === 'drained') return `Timeout when waiting for ${place} to drain`;
  if (state === 'stopped' || state === 'absent')
    return `Timeout when waiting for ${place} to ${path ? 'be absent' : 'stop'}.`;
  if (search_regex) return `Timeout when waiting for search string ${search_regex} in ${place}`;
  return `Timeout when waiting for ${path ? 'file ' : ''}${place}`;
}

export default defineModule({
  name: 'ansible.builtin.wait_for',
  summary: 'Wait for a port, a file or a time.',
  unpredictable: true,
  params,

  async *converge(args, host) {
    checkArguments(args);
    const { port = null, path = null, state, search_regex = null } = args;
    const regex = search_regex ? compileRegex(search_regex, { multiline: true }) : undefined;
    const start = Date.now();
    const deadline = start + args.timeout * 1000;
    const elapsed = (): number => Math.floor((Date.now() - start) / 1000);
    const sleep = (milliseconds: number): Promise<void> => pause(milliseconds, undefined, { signal: host.signal });
    if (args.delay) await sleep(args.delay * 1000);
    let found: Match | boolean = !port && !path && state !== 'drained';
    if (found) await sleep(args.timeout * 1000);
    // The first looks come quickly, since most services are up within moments of being started.
    for (let gap = 25; !found; gap *= 2) {
      found = await look(args, host, regex, deadline);
      if (found) break;
      if (Date.now() >= deadline) fail(args.msg ?? timeoutMessage(args), { elapsed: elapsed() });
      await sleep(Math.min(gap, Math.max(args.sleep * 1000, 25), deadline - Date.now()));
    }
    const groups =
      found === true
        ? { match_groups: [], match_groupdict: {} }
        : { match_groups: found.groups(), match_groupdict: found.named() };
    return { state, port, path, search_regex, ...groups, elapsed: elapsed() };
  },
});
