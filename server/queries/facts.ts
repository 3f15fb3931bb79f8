import { decodeData } from '#shared/wire/codec.ts';
import { type Data, toData } from '#shared/wire/data.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import { readTopic } from '../reports/reported.ts';
import type { HostFacts } from '../routes/shapes.ts';

function readFact(stored: string): Data {
  return toData(decodeData(JSON.parse(stored)));
}

function member(data: Data | undefined, key: string): Data | undefined {
  return typeof data === 'object' && data !== null && Object.hasOwn(data, key)
    ? (data as Record<string, Data>)[key]
    : undefined;
}

/** One fact or a member of it, such as `default_ipv4.address`, for each host that has it. Both spellings of a name work. */
export async function factOfEachHost(fleet: Fleet, path: string): Promise<Map<string, Data>> {
  const [written = '', ...keys] = path.split('.');
  const name = /^(ansible_)?local$/.test(written) ? 'ansible_local' : written.replace(/^ansible_/, '');
  const values = new Map<string, Data>();
  for (const [host, stored] of await readTopic(fleet, `fact ${name}`)) {
    const value = keys.reduce<Data | undefined>(member, readFact(stored));
    if (value !== undefined) values.set(host, value);
  }
  return values;
}

/** The named facts of some hosts, or with no names all of them. */
export async function factsOf(fleet: Fleet, hosts: readonly string[], paths: readonly string[]): Promise<HostFacts[]> {
  const found = new Map(hosts.map((host): [string, [string, Data][]] => [host, []]));
  for (const path of paths)
    for (const [host, value] of await factOfEachHost(fleet, path)) found.get(host)?.push([path, value]);
  await inSlices(paths.length > 0 ? [] : hosts, async (names) => {
    const rows = await fleet.store.db
      .selectFrom('facts')
      .selectAll()
      .where('host', 'in', names)
      .orderBy('name')
      .execute();
    for (const { host, name, value } of rows) found.get(host)?.push([name, readFact(value)]);
  });
  return [...found].map(([host, facts]) => ({ host, facts: Object.fromEntries(facts) }));
}
