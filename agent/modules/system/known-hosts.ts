import { createHmac, randomBytes } from 'node:crypto';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { asBytes, ended, joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, path, str } from '../../module/params.ts';
import { echo } from './echo.ts';
import { algorithmOf } from './ssh/keys.ts';

/** A line of known_hosts, as sshd(8) describes it. */
interface Entry {
  /** `@cert-authority`, `@revoked` or nothing. */
  readonly marker: string;
  readonly hosts: string;
  readonly type: string;
  readonly blob: string;
}

function parse(line: string): Entry | undefined {
  const [, marker = '', hosts, type, blob] = /^\s*(?:(@\S+)\s+)?([^\s#@]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
  return hosts && type && blob ? { marker, hosts, type, blob } : undefined;
}

function hashed(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

function isFor(name: string, { hosts }: Entry): boolean {
  if (hosts.startsWith('|')) return hashed(name, Buffer.from(hosts.split('|')[2] ?? '', 'base64')) === hosts;
  // Brackets hold a host that has a port. Only `*` and `?` are special.
  const fits = (pattern: string): boolean => fnmatch(name, pattern.replace(/^!/, '').replaceAll('[', '[[]'));
  const fitting = hosts.toLowerCase().split(',').filter(fits);
  return fitting.length > 0 && !fitting.some((pattern) => pattern.startsWith('!'));
}

export default defineModule({
  name: 'ansible.builtin.known_hosts',
  summary: "Add or remove a host's key in a known_hosts file.",
  params: {
    name: str('The host, as `[host]:port` if it has a port.', { required: true, aliases: ['host'] }),
    key: str("The whole line, with the host first. Without it, `state: absent` removes all the host's keys."),
    path: path('The file. Its folder must exist.', { default: '~/.ssh/known_hosts' }),
    hash_host: bool("Write the host's name as a hash.", { default: false }),
    state: choice('Whether the key should be in the file.', ['present', 'absent'], { default: 'present' }),
  },

  async *converge(args, host) {
    const name = args.name.toLowerCase();
    if (/\S\s+\S|,/.test(name)) fail(`'${name}' is not one host: give each a task of its own`);
    if (!args.key && args.state === 'present') fail('No key specified when adding a host');
    const given = asBytes(args.key ?? '').split(/\r?\n/);
    const keys = given.flatMap((line) => parse(line) ?? []).filter(({ blob }) => algorithmOf(blob));
    const own = keys.filter((key) => isFor(name, key));
    if (args.key && own.length === 0)
      fail('Host parameter does not match hashed host field in supplied key', { rc: 1 });

    const file = host.realPath(args.path);
    host.manages(file);
    const lines = (readLines(host, file) ?? []).map((text) => {
      const entry = parse(text);
      return { text, entry: entry && isFor(name, entry) ? entry : undefined };
    });
    const rivals = (entry: Entry, key: Entry): boolean => entry.type === key.type && entry.marker === key.marker;
    const equal = (entry: Entry | undefined, key: Entry): boolean =>
      entry !== undefined &&
      rivals(entry, key) &&
      entry.blob === key.blob &&
      (entry.hosts.startsWith('|') || entry.hosts === key.hosts);

    const adding = args.state === 'present';
    const complete = own.every((key) => lines.some(({ entry }) => equal(entry, key)));
    const goes = (entry: Entry): boolean => {
      // Authorities and revocations may be many for one host, and are only ever removed by name.
      if (adding) return !complete && own.some((key) => equal(entry, key) || (!key.marker && rivals(entry, key)));
      return args.key ? own.some((key) => equal(entry, key)) : !entry.marker;
    };
    const kept = lines.filter(({ entry }) => !entry || !goes(entry)).map(({ text }) => ended(text));
    const written = (line: string): string => {
      const entry = parse(line);
      return `${args.hash_host && entry && isFor(name, entry) ? line.replace(entry.hosts, hashed(name, randomBytes(20))) : line}\n`;
    };
    const added = adding && !complete ? given.filter(Boolean).map(written) : [];
    if (!args.key && kept.length < lines.length) {
      // `ssh-keygen -R` keeps the old file.
      const attributes = { mode: (host.stat(file)?.mode ?? 0o600) & 0o777 };
      yield { kind: 'write', path: `${file}.old`, content: { file }, attributes, diff: false };
    }
    if (added.length > 0 || kept.length < lines.length)
      yield { kind: 'write', path: file, content: joinLines([...kept, ...added]) };
    return echo(args);
  },
});
