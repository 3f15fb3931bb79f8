import { structuredPatch } from 'diff';
import type { Diff } from './events.ts';

/** Past this many differing lines the search for the shortest diff stops, and the whole text is shown as replaced. */
const MAX_EDIT_LENGTH = 2000;

function range(start: number, count: number): string {
  return count === 1 ? `${start}` : `${count === 0 ? start - 1 : start},${count}`;
}

function wholly(before: string, after: string): string[] {
  const [old = [], fresh = []] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const head = `@@ -${range(1, old.length)} +${range(1, fresh.length)} @@`;
  return [head, ...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
}

/** A diff as lines in the unified format; none if nothing differs. */
export function unifiedLines(diff: Diff, context = 3): string[] {
  const { before = '', after = '', prepared } = diff;
  const ready = prepared ? prepared.replace(/\n$/, '').split('\n') : [];
  if (before === after) return ready;
  const patch = structuredPatch('', '', before, after, '', '', { context, maxEditLength: MAX_EDIT_LENGTH });
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
  const header = (side: string, name: string | undefined): string => (name ? `${side}: ${name}` : side);
  const heads = [header('--- before', diff.beforeHeader), header('+++ after', diff.afterHeader)];
  return [...heads, ...(hunks ?? wholly(before, after)), ...ready];
}
