import { Float, type PlainRecord } from '#shared/values/plain.ts';
import type { Host, Stats } from '../../host/host.ts';
import { findGroup, findUser } from '../../module/accounts.ts';
import { choice } from '../../module/params.ts';

export const checksumAlgorithm = choice(
  'The kind of checksum.',
  ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'],
  {
    default: 'sha1',
    aliases: ['checksum', 'checksum_algo'],
  },
);

const BITS = {
  rusr: 0o400,
  wusr: 0o200,
  xusr: 0o100,
  rgrp: 0o40,
  wgrp: 0o20,
  xgrp: 0o10,
  roth: 4,
  woth: 2,
  xoth: 1,
  isuid: 0o4000,
  isgid: 0o2000,
};

/** What `stat` and `find` both tell of a file. */
export async function statusOf(host: Host, path: string, stats: Stats): Promise<PlainRecord> {
  return {
    path,
    mode: (stats.mode & 0o7777).toString(8).padStart(4, '0'),
    isdir: stats.isDirectory(),
    ischr: stats.isCharacterDevice(),
    isblk: stats.isBlockDevice(),
    isreg: stats.isFile(),
    isfifo: stats.isFIFO(),
    islnk: stats.isSymbolicLink(),
    issock: stats.isSocket(),
    uid: stats.uid,
    gid: stats.gid,
    size: stats.size,
    inode: stats.ino,
    dev: stats.dev,
    nlink: stats.nlink,
    atime: new Float(stats.atimeMs / 1000),
    mtime: new Float(stats.mtimeMs / 1000),
    ctime: new Float(stats.ctimeMs / 1000),
    ...Object.fromEntries(Object.entries(BITS).map(([name, bit]) => [name, (stats.mode & bit) !== 0])),
    blocks: stats.blocks,
    pw_name: (await findUser(host, stats.uid))?.name,
    gr_name: (await findGroup(host, stats.gid))?.name,
  };
}
