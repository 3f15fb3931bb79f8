import type { Stats } from 'node:fs';
import type { Diff } from '#shared/events/events.ts';
import { decodeText } from '#shared/python/codecs.ts';
import type { Host } from '../host/host.ts';
import type { State, StateChange } from '../module/attributes.ts';
import type { Content, Write } from '../module/change.ts';
import { piecesOf, sizeOf } from '../module/content.ts';

/** Ansible's `max_diff_size`. */
const MOST_BYTES = 104_448;

export function stateDiff({ before, after }: StateChange, header?: string): Diff {
  const print = (state: State): string => {
    const sorted = Object.entries(state).sort(([a], [b]) => (a < b ? -1 : 1));
    return `${JSON.stringify(Object.fromEntries(sorted), null, 4)}\n`;
  };
  return { before: print(before), after: print(after), ...(header && { beforeHeader: header, afterHeader: header }) };
}

async function whole(host: Host, content: Content): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for await (const piece of piecesOf(host, content)) pieces.push(piece);
  return Buffer.concat(pieces);
}

/** Of a long file, only the changed part and some lines around it, so that comparing them stays cheap. */
function narrow(before: Buffer, after: Buffer): [Buffer, Buffer] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const start = head > 1024 ? before.lastIndexOf(10, head - 1024) + 1 : 0;
  const end = tail > 1024 ? before.indexOf(10, before.length - tail + 1024) + 1 : 0;
  const cut = end && before.length - end;
  return [before.subarray(start, before.length - cut), after.subarray(start, after.length - cut)];
}

export async function contentDiff(host: Host, write: Write, old: Stats | undefined): Promise<Diff> {
  const { path, content } = write;
  const edited = write.diff === 'content' || write.diff === 'edit';
  const tooLong = { prepared: `diff skipped: ${path} is longer than ${MOST_BYTES} bytes\n` };
  if (!edited && Math.max(old?.size ?? 0, sizeOf(host, content) ?? Number.POSITIVE_INFINITY) > MOST_BYTES)
    return tooLong;
  let before = (old && host.read(path)) ?? Buffer.alloc(0);
  let after = await whole(host, content);
  if (before.length > MOST_BYTES * 10) [before, after] = narrow(before, after);
  if (Math.max(before.length, after.length) > MOST_BYTES * 10) return tooLong;
  if (before.includes(0) || after.includes(0)) return { prepared: `diff skipped: ${path} appears to be binary\n` };
  const source = write.source ?? (typeof content === 'object' && 'file' in content ? content.file : path);
  const headers = edited
    ? { beforeHeader: `${path} (content)`, afterHeader: `${path} (content)` }
    : { ...(old && { beforeHeader: path }), afterHeader: source };
  return { ...headers, before: decodeText(before, write.encoding), after: decodeText(after, write.encoding) };
}

/** All that lies under a folder, as Ansible lists it before removing one. */
export function folderContent(host: Host, folder: string): State {
  const directories: string[] = [];
  const files: string[] = [];
  const visit = (parent: string): void => {
    const entries = host.list(parent).map((name) => `${parent}/${name}`);
    const below = entries.filter((path) => host.lstat(path)?.isDirectory());
    const folders = new Set(below);
    for (const path of entries) (folders.has(path) ? directories : files).push(path);
    below.forEach(visit);
  };
  visit(folder.replace(/\/+$/, ''));
  return { directories, files };
}
