import type { Host } from '../host/host.ts';

export interface User {
  readonly name: string;
  readonly password: string;
  readonly uid: number;
  readonly gid: number;
  readonly comment: string;
  readonly home: string;
  readonly shell: string;
}

export interface Group {
  readonly name: string;
  readonly gid: number;
  readonly members: readonly string[];
}

interface Database<Entry> {
  readonly name: string;
  readonly path: string;
  parse(fields: string[]): Entry;
}

const PASSWD: Database<User> = {
  name: 'passwd',
  path: '/etc/passwd',
  parse: ([name = '', password = '', uid, gid, comment = '', home = '', shell = '']) => ({
    name,
    password,
    uid: Number(uid),
    gid: Number(gid),
    comment,
    home,
    shell,
  }),
};

const GROUP: Database<Group> = {
  name: 'group',
  path: '/etc/group',
  parse: ([name = '', , gid, members]) => ({ name, gid: Number(gid), members: members ? members.split(',') : [] }),
};

interface Table<Entry> {
  readonly entries: Entry[];
  /** By name and by number. What NSS did not know either is there as `undefined`. */
  readonly index: Map<string | number, Entry | undefined>;
}

function table<Entry>(host: Host, { path, parse }: Database<Entry>): Table<Entry> {
  return host.cached(path, [path], () => {
    const read: Table<Entry> = { entries: [], index: new Map() };
    for (const line of (host.readText(path) ?? '').split('\n')) {
      const fields = line.split(':');
      if (fields.length < 3 || /^[#+-]/.test(line)) continue;
      const entry = parse(fields);
      read.entries.push(entry);
      for (const key of [fields[0] ?? '', Number(fields[2])]) if (!read.index.has(key)) read.index.set(key, entry);
    }
    return read;
  });
}

/** systemd's own source adds only transient users, which no playbook manages, so it is not worth a process. */
export function hasDirectory(host: Host, database: string): boolean {
  const path = '/etc/nsswitch.conf';
  const sources = new RegExp(`^${database}:([^#\n]*)`, 'm').exec(
    host.cached(path, [path], () => host.readText(path) ?? ''),
  );
  return /\w/.test(sources?.[1]?.replace(/\[.*?\]|\b(files|systemd)\b/g, '') ?? '');
}

async function find<Entry>(host: Host, database: Database<Entry>, key: string | number): Promise<Entry | undefined> {
  const { index } = table(host, database);
  if (index.has(key)) return index.get(key);
  const getent = hasDirectory(host, database.name) && host.which('getent');
  const answer = getent ? await host.query({ argv: [getent, database.name, '--', String(key)] }) : undefined;
  index.set(key, answer?.rc === 0 ? database.parse(answer.stdout.trimEnd().split(':')) : undefined);
  return index.get(key);
}

/** By name or by uid: from /etc/passwd, or else from NSS. */
export function findUser(host: Host, key: string | number): Promise<User | undefined> {
  return find(host, PASSWD, key);
}

/** By name or by gid: from /etc/group, or else from NSS. */
export function findGroup(host: Host, key: string | number): Promise<Group | undefined> {
  return find(host, GROUP, key);
}

export function localUsers(host: Host): readonly User[] {
  return table(host, PASSWD).entries;
}

export function localGroups(host: Host): readonly Group[] {
  return table(host, GROUP).entries;
}
