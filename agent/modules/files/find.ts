import { join } from 'node:path';
import { decodeText } from '#shared/python/codecs.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { compileRegex } from '#shared/python/regex.ts';
import { messageOf } from '#shared/source/error.ts';
import type { PlainRecord } from '#shared/values/plain.ts';
import type { Host, Stats } from '../../host/host.ts';
import { resolveMode } from '../../module/mode.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, int, listOf, path, permissions, str, strings } from '../../module/params.ts';
import { checksumAlgorithm, statusOf } from './status.ts';

const params = {
  paths: listOf(path('The folders to search.'), { required: true, aliases: ['name', 'path'] }),
  patterns: strings('Shell patterns, of which a name must match one.', { default: [], aliases: ['pattern'] }),
  excludes: strings('Shell patterns, of which a name must match none.', { default: [], aliases: ['exclude'] }),
  use_regex: bool('The patterns are regular expressions, matched from the start of the name.', { default: false }),
  file_type: choice('What to find.', ['any', 'directory', 'file', 'link'], { default: 'file' }),
  recurse: bool('Search the folders below too.', { default: false }),
  depth: int('How many levels to search.'),
  hidden: bool('Find names that start with a dot too.', { default: false }),
  follow: bool('Search the folders that links lead to.', { default: false }),
  age: str('At least this old, such as `2d` (s, m, h, d, w). With a minus, at most.'),
  age_stamp: choice('The time that `age` goes by.', ['atime', 'ctime', 'mtime'], { default: 'mtime' }),
  size: str('At least this large, such as `10m` (b, k, m, g, t). With a minus, at most.'),
  mode: permissions('The permissions that it must have.'),
  exact_mode: bool('If not, any one bit of `mode` will do.', { default: true }),
  contains: str('A regular expression that the start of some line must match.'),
  read_whole_file: bool('Seek `contains` anywhere in the file.', { default: false }),
  encoding: str('The encoding of the files that `contains` reads.'),
  limit: int('Stop after this many.'),
  get_checksum: bool("Add each file's checksum.", { default: false }),
  checksum_algorithm: checksumAlgorithm,
};

type Search = Args<typeof params>;

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const BYTES = { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

/** A test for "at least", or with a minus "at most". */
function threshold(name: string, text: string | undefined, units: Record<string, number>): (amount: number) => boolean {
  if (text === undefined) return () => true;
  const [, number, unit] = /^(-?\d+)([a-z])?$/.exec(text.toLowerCase()) ?? [];
  const limit = Number(number) * (unit ? (units[unit] ?? Number.NaN) : 1);
  if (Number.isNaN(limit))
    fail(`failed to process ${name}: write a whole number and one of ${Object.keys(units).join(', ')}`, {
      [name]: text,
    });
  return (amount) => (limit >= 0 ? amount >= limit : amount <= -limit);
}

function holdsText(host: Host, path: string, { contains, read_whole_file, encoding }: Search): boolean {
  if (contains === undefined) return true;
  const regex = compileRegex(contains);
  const text = decodeText(host.read(path) ?? Buffer.alloc(0), encoding).replaceAll('\r\n', '\n');
  return read_whole_file ? regex.test(text) : text.split(/(?<=\n)/).some((line) => regex.match(line));
}

function selector(host: Host, args: Search): (path: string, name: string, stats: Stats) => boolean {
  const { patterns, excludes, file_type, mode } = args;
  const oldEnough = threshold('age', args.age, SECONDS);
  const largeEnough = threshold('size', args.size, BYTES);
  const bits =
    mode === undefined ? undefined : resolveMode(String(mode), { mode: 0, directory: false, umask: host.umask });
  const now = Date.now();
  return (path, name, stats) => {
    const fits = (pattern: string): boolean =>
      args.use_regex ? compileRegex(pattern).match(name) !== undefined : fnmatch(name, pattern);
    const kinds = { any: true, directory: stats.isDirectory(), file: stats.isFile(), link: stats.isSymbolicLink() };
    return (
      kinds[file_type] &&
      (args.hidden || !name.startsWith('.')) &&
      (patterns.length === 0 || patterns.some(fits)) &&
      !excludes.some(fits) &&
      oldEnough((now - stats[`${args.age_stamp}Ms`]) / 1000) &&
      (!stats.isFile() || largeEnough(stats.size)) &&
      (bits === undefined || (args.exact_mode ? (stats.mode & 0o7777) === bits : (stats.mode & bits) !== 0)) &&
      (file_type !== 'file' || holdsText(host, path, args))
    );
  };
}

export default defineModule({
  name: 'ansible.builtin.find',
  summary: 'List the files that fit some criteria.',
  notes: ["Each folder's entries come in the order of their names. Ansible's order is the file system's."],
  params,

  async *converge(args, host, task) {
    const { limit = Number.POSITIVE_INFINITY, depth } = args;
    if (limit <= 0) fail('limit must be above 0');
    const selects = selector(host, args);
    const files: PlainRecord[] = [];
    const skipped = new Map<string, string>();
    let examined = 0;
    const skip = (path: string, why: string): void => {
      skipped.set(path, why);
      task.warn(`find passed over ${path}: ${why}`);
    };
    const search = async (folder: string, above: readonly string[]): Promise<void> => {
      const below: string[] = [];
      for (const name of host.list(folder)) {
        if (files.length >= limit) return;
        examined++;
        const path = join(folder, name);
        const stats = host.lstat(path);
        if (!stats || (depth && above.length > depth)) continue;
        if ((args.follow ? host.stat(path) : stats)?.isDirectory()) below.push(path);
        if (!selects(path, name, stats)) continue;
        const checksum = args.get_checksum && stats.isFile() ? host.digest(path, args.checksum_algorithm) : undefined;
        const status = await statusOf(host, path, stats);
        files.push({ ...status, pw_name: status.pw_name ?? '', gr_name: status.gr_name ?? '', checksum });
      }
      if (args.recurse) for (const path of below) await enter(path, above);
    };
    const enter = async (folder: string, above: readonly string[]): Promise<void> => {
      const real = args.follow ? host.realPath(folder, { anyLink: true }) : folder;
      if (above.includes(real)) return;
      await search(folder, [...above, real]).catch((error: NodeJS.ErrnoException) => {
        if (!error.syscall) throw error;
        skip(folder, messageOf(error));
      });
    };
    for (const folder of args.paths) {
      if (host.stat(folder)?.isDirectory()) await enter(folder, []);
      else skip(folder, `'${folder}' is not a directory`);
    }
    const complete = skipped.size === 0 ? 'All paths examined' : 'Not all paths examined, check warnings for details';
    return {
      files,
      matched: files.length,
      examined,
      skipped_paths: skipped,
      msg: files.length >= limit ? 'Limit of matches reached' : complete,
    };
  },
});
