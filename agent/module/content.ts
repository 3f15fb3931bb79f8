import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import type { Host } from '../host/host.ts';
import type { Content } from './change.ts';

export function sizeOf(host: Host, content: Content): number | undefined {
  if (typeof content === 'string' || Buffer.isBuffer(content)) return Buffer.byteLength(content);
  return content.size ?? ('file' in content ? (host.stat(content.file)?.size ?? 0) : undefined);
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

/** Whether the file holds exactly this. Files of /proc and /sys misstate their size, and seem to end where a short read does. */
export async function holds(host: Host, path: string, stats: Stats, content: Content): Promise<boolean> {
  const sameSize = stats.size === (sizeOf(host, content) ?? stats.size);
  if (!stats.isFile() || (!sameSize && stats.blocks > 0)) return false;
  const pieces = piecesOf(host, content);
  if (sameSize && Symbol.iterator in pieces) return host.holds(path, pieces);
  return host.digest(path, 'sha256') === (await digestOf(host, content, 'sha256'));
}
