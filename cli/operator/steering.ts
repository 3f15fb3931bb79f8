import type { Steered } from '#server/routes/shapes.ts';
import { TowlineError } from '#shared/source/error.ts';
import { counted } from '#shared/text/counted.ts';
import { connect } from './connection.ts';
import { someHosts, terminal } from './tables.ts';

export const FILTER_HELP = "a host pattern or filter, such as web or 'group=web and status=failed'";

/** Acts on the hosts that a filter selects, and says which they were. */
export async function steer(action: string, done: string, filter: readonly string[], more: object = {}): Promise<void> {
  if (filter.join('').trim() === '')
    throw new TowlineError(`Name the hosts to ${action}`, { hint: "For every host, write 'all'." });
  const { hosts } = await (await connect()).send<Steered>('POST', `/${action}`, { ...more, filter: filter.join(' ') });
  terminal.line(`${done} ${counted(hosts.length, 'host')}: ${someHosts(hosts)}`);
}

/** With no hosts named, `pause` and `resume` on an agent's machine mean that machine. */
export async function meansThisHost(filter: readonly string[]): Promise<boolean> {
  return filter.length === 0 && (await import('#agent/daemon/identity.ts')).storedIdentity.read() !== undefined;
}
