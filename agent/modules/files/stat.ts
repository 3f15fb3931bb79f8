import { dirname, resolve } from 'node:path';
import { LazyDict } from '#shared/values/lazy.ts';
import { dict } from '#shared/values/plain.ts';
import type { Scalar, Value } from '#shared/values/value.ts';
import type { Host } from '../../host/host.ts';
import { PlantedLink } from '../../host/links.ts';
import { hasSelinux } from '../../module/attributes.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, path } from '../../module/params.ts';
import { ask } from '../../module/run.ts';
import { checksumAlgorithm, statusOf } from './status.ts';

/** Ansible's names for the letters of `lsattr`. */
const FLAGS: Readonly<Record<string, string>> = {
  A: 'noatime',
  a: 'append',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  h: 'blocksize',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  s: 'zero',
  S: 'synchronous',
  t: 'notail',
  T: 'blockroot',
  u: 'undelete',
  X: 'compressedraw',
  Z: 'compresseddirty',
};

/** Members that cost a process to know. */
type Late = Map<Scalar, () => Value>;

function addMime(late: Late, host: Host, path: string): void {
  const lines = host.queryLater(['file', '--mime-type', '--mime-encoding', '--raw', '--no-pad', '--'], path);
  const parts = (): string[] =>
    lines()
      .find((line) => line.startsWith(`${path}: `))
      ?.match(/: (\S+); charset=(\S+)$/) ?? [];
  late.set('mimetype', () => parts()[1] ?? 'unknown');
  late.set('charset', () => parts()[2] ?? 'unknown');
}

function addFlags(late: Late, host: Host, path: string): void {
  const lines = host.queryLater(['lsattr', '-vd', '--'], path);
  const parts = (): string[] =>
    lines()
      .map((line) => /^(\d+) +(\S+) (.*)$/.exec(line) ?? [])
      .find((found) => found[3] === path) ?? [];
  const flags = (): string => parts()[2]?.replaceAll('-', '') ?? '';
  late.set('version', () => parts()[1] ?? null);
  late.set('attr_flags', flags);
  late.set('attributes', () => [...flags()].flatMap((letter) => FLAGS[letter] ?? []));
}

export default defineModule({
  name: 'ansible.builtin.stat',
  summary: 'Tell about a file.',
  notes: ['`file` and `lsattr` are only run if the MIME type or the flags are read, or before the host is changed.'],
  params: {
    path: path('What to look at.', { required: true, aliases: ['dest', 'name'] }),
    follow: bool("Tell about a link's target.", { default: false }),
    get_checksum: bool("Add the file's checksum.", { default: true }),
    checksum_algorithm: checksumAlgorithm,
    get_mime: bool('Add its MIME type and character set.', {
      default: true,
      aliases: ['mime', 'mime_type', 'mime-type'],
    }),
    get_attributes: bool('Add its `lsattr` flags.', { default: true, aliases: ['attr', 'attributes'] }),
    get_selinux_context: bool('Add its SELinux context.', { default: false }),
  },

  async *converge(args, host, task) {
    const { path } = args;
    const stats = args.follow ? host.stat(path) : host.lstat(path);
    if (!stats && host.stat(dirname(path))?.isFile()) fail('Not a directory');
    if (!stats) return { stat: { exists: false } };
    const readable = host.can(path, 4);
    const stat = dict({
      exists: true,
      ...(await statusOf(host, path, stats)),
      block_size: stats.blksize,
      device_type: stats.rdev,
      readable,
      writeable: host.can(path, 2),
      executable: host.can(path, 1),
      ...(stats.isSymbolicLink() && {
        lnk_source: host.realPath(path, { anyLink: true }),
        lnk_target: host.readLink(path),
      }),
    });
    try {
      if (args.get_checksum && readable && stats.isFile())
        stat.set('checksum', host.digest(path, args.checksum_algorithm));
    } catch (error) {
      if (!(error instanceof PlantedLink)) throw error;
      task.warn(`${error.message} No checksum was taken.`);
    }
    if (args.get_selinux_context && hasSelinux(host)) {
      stat.set('selinux_context', (await ask(host, ['stat', args.follow ? '-Lc' : '-c', '%C', '--', path])).trim());
    }
    const late: Late = new Map();
    if (args.get_mime) addMime(late, host, resolve(path));
    if (args.get_attributes) addFlags(late, host, resolve(path));
    const names = (): Scalar[] => [...stat.keys(), ...late.keys()];
    return { stat: new LazyDict(names, (key) => (stat.has(key) ? stat.get(key) : late.get(key)?.())) };
  },
});
