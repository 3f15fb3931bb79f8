import { matchingBlocks } from '../python/difflib.ts';
import { endedLines } from '../text/lines.ts';
import type { Diff } from './events.ts';

/** Bounds the search for equal lines, to about a quarter of a second. */
const EFFORT = 3_000_000;

/** Lines `from` up to `to` of the old text give way to `newFrom` up to `newTo` of the new. */
interface Edit {
  readonly from: number;
  readonly to: number;
  readonly newFrom: number;
  readonly newTo: number;
}

function range(from: number, to: number): string {
  return to - from === 1 ? `${to}` : `${to === from ? from : from + 1},${to - from}`;
}

function marked(mark: string, lines: readonly string[]): string[] {
  return lines.flatMap((line) =>
    line.endsWith('\n') ? [mark + line.slice(0, -1)] : [mark + line, '\\ No newline at end of file'],
  );
}

/** The edits, in groups whose contexts touch. */
function groupedEdits(old: string[], fresh: string[], context: number): Edit[][] {
  const groups: Edit[][] = [];
  let [from, newFrom] = [0, 0];
  for (const { a, b, size } of [...matchingBlocks(old, fresh, EFFORT), { a: old.length, b: fresh.length, size: 0 }]) {
    if (a > from || b > newFrom) {
      const previous = groups.at(-1)?.at(-1);
      if (!previous || from - previous.to > 2 * context) groups.push([]);
      groups.at(-1)?.push({ from, to: a, newFrom, newTo: b });
    }
    [from, newFrom] = [a + size, b + size];
  }
  return groups;
}

function hunk(edits: Edit[], old: string[], fresh: string[], context: number): string[] {
  const [first, last] = [edits[0], edits.at(-1)] as [Edit, Edit];
  const [above, below] = [Math.min(context, first.from), Math.min(context, old.length - last.to)];
  return [
    `@@ -${range(first.from - above, last.to + below)} +${range(first.newFrom - above, last.newTo + below)} @@`,
    ...marked(' ', old.slice(first.from - above, first.from)),
    ...edits.flatMap(({ from, to, newFrom, newTo }, index) => [
      ...marked('-', old.slice(from, to)),
      ...marked('+', fresh.slice(newFrom, newTo)),
      ...marked(' ', old.slice(to, edits[index + 1]?.from ?? to + below)),
    ]),
  ];
}

/** A diff as lines in the unified format, with the hunks that Ansible shows; none if nothing differs. */
export function unifiedLines(diff: Diff, context = 3): string[] {
  const { before = '', after = '', prepared } = diff;
  const ready = prepared ? prepared.replace(/\n$/, '').split('\n') : [];
  if (before === after) return ready;
  const [old, fresh] = [endedLines(before), endedLines(after)];
  const hunks = groupedEdits(old, fresh, context).flatMap((edits) => hunk(edits, old, fresh, context));
  const header = (side: string, name: string | undefined): string => (name ? `${side}: ${name}` : side);
  return [header('--- before', diff.beforeHeader), header('+++ after', diff.afterHeader), ...hunks, ...ready];
}
