import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import type { Host } from '../host/host.ts';
import type { Content } from './change.ts';

export function sizeOf(host: Host, content: Content): number | undefined {
  if (typeof content === 'string' || Buffer.isBuffer(content)) return Buffer.byteLength(content);
  return 'file' in content ? (host.stat(content.file)?.size ?? 0) : content.size;
}

export function piecesOf(host: Host, content: Content): Iterable<Buffer> | AsyncIterable<Buffer> {
  if (typeof content === 'string') return [Buffer.from(content)];
  if (Buffer.isBuffer(content)) return [content];
  return 'file' in content ? host.chunks(content.file) : content.open();
}

export async function digestOf(host: Host, content: Content, algorithm: string): Promise<string> {
  const hash = createHash(algorithm);
  for await (const piece of piecesOf(host, content)) hash.update(piece);
  return hash.digest('hex');
}

/** Files of one size are read in pieces of one size. */
function samePieces(one: Iterable<Buffer>, other: Iterable<Buffer>): boolean {
  const others = other[Symbol.iterator]();
  try {
    for (const piece of one) if (!others.next().value?.equals(piece)) return false;
    return others.next().done === true;
  } finally {
    others.return?.();
  }
}

/** Whether the file holds exactly this. Files of /proc and /sys misstate their size, so bytes in memory are compared. */
export async function holds(host: Host, path: string, stats: Stats, content: Content): Promise<boolean> {
  if (!stats.isFile() || (stats.size !== (sizeOf(host, content) ?? stats.size) && stats.blocks > 0)) return false;
  if (typeof content === 'string') return host.read(path)?.equals(Buffer.from(content)) ?? false;
  if (Buffer.isBuffer(content)) return host.read(path)?.equals(content) ?? false;
  if ('file' in content && stats.blocks > 0) return samePieces(host.chunks(path), host.chunks(content.file));
  return host.digest(path, 'sha256') === (await digestOf(host, content, 'sha256'));
}
