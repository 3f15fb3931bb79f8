import { join } from 'node:path';
import { parsePatch, reversePatch, type StructuredPatch } from 'diff';
import type { Host } from '../../host/host.ts';

interface Place {
  readonly folder: string;
  readonly dest: string | undefined;
  readonly strip: number;
  readonly reverse: boolean;
}

/** What a patch can do besides changing lines. */
const BEYOND_LINES = /^(\\|(old|new|deleted) (file )?mode |rename |copy |GIT binary|Binary files|\*{15})/m;

function showsHunks(text: string, { hunks }: StructuredPatch): boolean {
  const lines = text.split('\n').slice(0, -1);
  return (
    hunks.length > 0 &&
    hunks.every(({ lines: changes, newStart }) => {
      const side = (without: string): string[] =>
        changes.filter((line) => line[0] !== without).map((line) => line.slice(1));
      const stands = (wanted: string[]): boolean => wanted.every((line, index) => lines[newStart - 1 + index] === line);
      const [before, after] = [side('+'), side('-')];
      // The shorter side of a hunk at a file's end stands in the file either way.
      return after.length > 0 && stands(after) && (after.length > before.length || !stands(before));
    })
  );
}

/** Whether each hunk of a unified diff has its outcome at the very line that it names. Offsets and fuzz are `patch`'s to judge. */
export function showsPatch(host: Host, source: string, { folder, dest, strip, reverse }: Place): boolean {
  const read = (path: string): string => host.read(path)?.toString('latin1') ?? '';
  const text = read(source);
  if (BEYOND_LINES.test(text)) return false;
  let files: StructuredPatch[];
  try {
    files = parsePatch(text);
  } catch {
    return false;
  }
  const pathOf = (name = ''): string => join(folder, ...name.split(/\/+/).slice(strip));
  return (
    files.length > 0 &&
    files.every((file) => {
      const path = dest ?? pathOf(file.newFileName);
      if (!dest && path !== pathOf(file.oldFileName)) return false;
      return host.lstat(path)?.isFile() && showsHunks(read(path), reverse ? reversePatch(file) : file);
    })
  );
}
