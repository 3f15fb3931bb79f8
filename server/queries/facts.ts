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

/** A fact or a member of it, such as `default_ipv4.address`. Both spellings of a name work. */
function parsePath(path: string): { name: string; read(stored: string): Data | undefined } {
  const [written = '', ...keys] = path.split('.');
  return {
    name: /^(ansible_)?local$/.test(written) ? 'ansible_local' : written.replace(/^ansible_/, ''),
    read: (stored) => keys.reduce<Data | undefined>(member, readFact(stored)),
  };
}

export async function factOfEachHost(fleet: Fleet, path: string): Promise<Map<string, Data | undefined>> {
  const { name, read } = parsePath(path);
  return new Map((await readTopic(fleet, `fact ${name}`)).map(([host, stored]) => [host, read(stored)]));
}

/** The named facts of some hosts, or with no names all of them. */
export async function factsOf(
  { store }: Fleet,
  hosts: readonly string[],
  paths: readonly string[],
): Promise<HostFacts[]> {
  const wanted = paths.map((path) => ({ path, ...parsePath(path) }));
  const stored = new Map(hosts.map((host) => [host, new Map<string, string>()]));
  await inSlices(hosts, async (slice) => {
    const rows = await store.db
      .selectFrom('facts')
      .selectAll()
      .where('host', 'in', slice)
      .$if(wanted.length > 0, (query) =>
        query.where(
          'name',
          'in',
          wanted.map(({ name }) => name),
        ),
      )
      .orderBy('name')
      .execute();
    for (const { host, name, value } of rows) stored.get(host)?.set(name, value);
  });
  return [...stored].map(([host, own]) => {
    const named = wanted.map(({ path, name, read }) => [
      path,
      own.has(name) ? read(own.get(name) as string) : undefined,
    ]);
    const facts = wanted.length > 0 ? named : [...own].map(([name, value]) => [name, readFact(value)]);
    return { host, facts: Object.fromEntries(facts) };
  });
}
