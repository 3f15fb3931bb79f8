import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { crc32, createGunzip } from 'node:zlib';
import type { Extract } from 'tar-stream';
import type { Entry as ZipEntry } from 'yauzl';
import type { Host, Stats } from '../../host/host.ts';
import { findGroup, findUser } from '../../module/accounts.ts';
import { digestOf } from '../../module/content.ts';

type Entry = Extract extends AsyncIterable<infer Member> ? Member : never;

interface TarReading {
  readonly gzip: boolean;
  /** How many leading folders each name loses. */
  readonly strip: number;
  readonly compared: { readonly owner: boolean; readonly group: boolean; readonly mode: boolean };
}

interface ZipMember {
  readonly name: string;
  readonly size: number;
  readonly crc: number;
}

/** What cannot be read here proves nothing. The system's tool then has its turn, and says what is wrong. */
const unproven = (): undefined => undefined;

function bytesOf(host: Host, file: string, gzip: boolean): Readable {
  const bytes = Readable.from(host.chunks(file), { objectMode: false });
  return gzip ? pipeline(bytes, createGunzip(), unproven) : bytes;
}

async function hasBytes(host: Host, path: string, bytes: AsyncIterable<unknown>): Promise<boolean> {
  const content = { open: () => bytes as AsyncIterable<Buffer> };
  return (await digestOf(host, content, 'sha256')) === host.digest(path, 'sha256');
}

export async function isGzipOf(host: Host, archive: string, file: string): Promise<boolean> {
  return (await hasBytes(host, file, bytesOf(host, archive, true)).catch(unproven)) ?? false;
}

/** As for tar, a name that the host knows counts before the number. */
async function hasAttributes(host: Host, stats: Stats, { header }: Entry, { compared }: TarReading): Promise<boolean> {
  const { uname, gname, mode = 0 } = header;
  if (compared.mode && !stats.isSymbolicLink() && (stats.mode & 0o7777) !== (mode & 0o7777)) return false;
  if (compared.owner && stats.uid !== ((uname ? await findUser(host, uname) : undefined) ?? header).uid) return false;
  return !compared.group || stats.gid === ((gname ? await findGroup(host, gname) : undefined) ?? header).gid;
}

function stripped(name: string, { strip }: TarReading): string {
  return name.split(/\/+/).slice(strip).join('/');
}

async function hasTarMember(host: Host, folder: string, entry: Entry, reading: TarReading): Promise<boolean> {
  const { name, type, linkname, size, mtime } = entry.header;
  const path = join(folder, stripped(name, reading));
  const stats = host.lstat(path);
  if (!stats || !(await hasAttributes(host, stats, entry, reading))) return false;
  if (type === 'directory') return stats.isDirectory();
  if (type === 'symlink') return host.readLink(path) === linkname;
  if (type === 'link') return host.lstat(join(folder, stripped(linkname ?? '', reading)))?.ino === stats.ino;
  const sameTime = Math.floor(stats.mtimeMs / 1000) * 1000 === mtime?.getTime();
  return type === 'file' && stats.isFile() && stats.size === size && sameTime && hasBytes(host, path, entry);
}

function leaves(name: string): boolean {
  return name.startsWith('/') || name.split('/').includes('..');
}

/** The names in a tar file, if the folder holds each member as the archive has it. */
export async function tarMembersIn(
  host: Host,
  archive: string,
  folder: string,
  reading: TarReading,
): Promise<string[] | undefined> {
  const entries = (await import('tar-stream')).extract();
  const bytes = bytesOf(host, archive, reading.gzip).on('error', (error) => entries.destroy(error));
  bytes.pipe(entries);
  const names: string[] = [];
  try {
    for await (const entry of entries) {
      const name = stripped(entry.header.name, reading);
      if (leaves(entry.header.name) || (name && !(await hasTarMember(host, folder, entry, reading)))) return undefined;
      if (name) names.push(name);
      entry.resume();
    }
    return names.length > 0 ? names : undefined;
  } catch {
    return unproven();
  } finally {
    bytes.destroy();
  }
}

export function hasZipMember(host: Host, folder: string, { name, size, crc }: ZipMember): boolean {
  const path = join(folder, name);
  const stats = host.lstat(path);
  if (name.endsWith('/')) return stats?.isDirectory() ?? false;
  if (stats?.isSymbolicLink()) return crc32(host.readLink(path) ?? '') === crc;
  if (!stats?.isFile() || stats.size !== size) return false;
  let sum = 0;
  for (const piece of host.chunks(path)) sum = crc32(piece, sum);
  return sum === crc;
}

/** The names in a zip file, if the folder holds each member's content. yauzl refuses a name that leads out of it. */
export async function zipMembersIn(host: Host, archive: string, folder: string): Promise<string[] | undefined> {
  const { open } = await import('yauzl');
  const members = await new Promise<ZipMember[]>((resolve, reject) =>
    open(archive, (error, zip) => {
      if (error) return reject(error);
      const read: ZipMember[] = [];
      zip.on('entry', (entry: ZipEntry) =>
        read.push({ name: entry.fileName, size: entry.uncompressedSize, crc: entry.crc32 }),
      );
      zip.on('error', reject).on('end', () => resolve(read));
    }),
  ).catch(unproven);
  const held = members?.length && members.every((member) => hasZipMember(host, folder, member));
  return held ? members.map(({ name }) => name) : undefined;
}
