import type { Dict } from '#shared/values/value.ts';
import type { CommandResult, Host } from '../../host/host.ts';
import { hasDirectory } from '../../module/accounts.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, str } from '../../module/params.ts';
import { program } from '../../module/run.ts';
import { option } from './options.ts';

const ACCOUNTS = ['passwd', 'shadow', 'group', 'gshadow'];

/** What getent would say, where a file of /etc is all that it would look at. */
function fromFile(host: Host, database: string, key: string | undefined): CommandResult | undefined {
  const path = `/etc/${database}`;
  if (!ACCOUNTS.includes(database) || hasDirectory(host, database) || !host.can(path, 4)) return undefined;
  const lines = (host.readText(path) ?? '').split('\n').filter((line) => /^[^#].*:/.test(line));
  const column = /^\d+$/.test(key ?? '') && !database.endsWith('shadow') ? 2 : 0;
  const stdout = key === undefined ? lines.join('\n') : lines.find((line) => line.split(':')[column] === key);
  // systemd's transient users are in no file, and are only seen while their service runs.
  const transient = host.list('/run/systemd/dynamic-uid').length > 0 || host.list('/var/lib/systemd/home').length > 0;
  if (transient && (key === undefined || stdout === undefined)) return undefined;
  return { rc: stdout === undefined ? 2 : 0, stdout: stdout ?? '', stderr: '' };
}

/** A key that comes more than once has a list of its rows. */
function table(text: string, separator: string | undefined): Dict {
  const rows = new Map<string, string[][]>();
  for (const line of text.split('\n').filter(Boolean)) {
    const [key = '', ...fields] = separator === undefined ? line.trim().split(/\s+/) : line.split(separator);
    rows.getOrInsert(key, []).push(fields);
  }
  return new Map([...rows].map(([key, all]) => [key, all.length > 1 ? all : (all[0] ?? [])]));
}

export default defineModule({
  name: 'ansible.builtin.getent',
  summary: 'Read a system database into the fact `getent_DATABASE`.',
  params: {
    database: str('The database, such as `passwd`, `group` or `hosts`.', { required: true }),
    key: str('The entry to read. The default is all of them.'),
    service: str("A source to ask in place of nsswitch.conf's."),
    split: str('What parts the fields: `:` for accounts, otherwise white space.'),
    fail_key: bool('Fail if the key is not there. Otherwise its value is None.', { default: true }),
  },

  async *converge({ database, key, service, split, fail_key }, host) {
    const read = service === undefined ? fromFile(host, database, key) : undefined;
    const query = [...option('-s', service), '--', database, ...(key === undefined ? [] : [key])];
    const { rc, stdout } = read ?? (await host.query({ argv: [program(host, 'getent'), ...query] }));
    const name = `getent_${database}`;
    if (rc === 0)
      return { ansible_facts: { [name]: table(stdout, split || (ACCOUNTS.includes(database) ? ':' : undefined)) } };
    if (rc === 1) fail('Missing arguments, or database unknown.');
    if (rc !== 2) fail('Enumeration not supported on this database.');
    const msg = 'One or more supplied key could not be found in the database.';
    return fail_key ? fail(msg) : { ansible_facts: { [name]: new Map([[key ?? null, null]]) }, msg };
  },
});
