import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { hashOf } from '#shared/wire/content.ts';
import { type Report, TASK_STATUSES, type TaskReport } from '#shared/wire/report.ts';
import type { Row } from '../store/tables.ts';

// A run is stored in two parts: its outline, which most runs of a revision share, and the detail that is its own.

type Label = Pick<TaskReport, 'name' | 'action' | 'play' | 'file' | 'line' | 'handler' | 'bridged'>;
type Notes = Pick<Report, 'error' | 'waitingFor' | 'warnings' | 'restored' | 'pendingHandlers'>;

/** A digit for each task's status, its duration, and for a few tasks more. Empty notes are left out. */
type Detail = [
  statuses: string,
  milliseconds: number[],
  more: Record<number, Partial<TaskReport>>,
  notes: Partial<Notes>,
];

/** A detail's first byte. */
const [PLAIN, DEFLATED] = [0, 1];
/** Below this, compressing costs more time than the space is worth. */
const DEFLATE_FROM = 560;

/** Comparing with the last outline of a revision is quicker than writing one out and hashing it. */
const recent = new LRUCache<string, { labels: Label[]; outline: Row<'outlines'> }>({
  maxSize: 8 * 2 ** 20,
  sizeCalculation: ({ outline }) => outline.tasks.length + 200,
});

function isLabelOf(task: TaskReport, label: Label | undefined): boolean {
  return (
    task.name === label?.name &&
    task.line === label.line &&
    task.file === label.file &&
    task.action === label.action &&
    task.play === label.play &&
    task.handler === label.handler &&
    task.bridged === label.bridged
  );
}

export function outlineOf({ revision, tasks }: Report): Row<'outlines'> {
  const key = `${revision} ${tasks.length}`;
  const last = recent.get(key);
  if (last && tasks.every((task, index) => isLabelOf(task, last.labels[index]))) return last.outline;
  const labels = tasks.map(({ name, action, play, file, line, handler, bridged }) => ({
    name,
    action,
    play,
    file,
    line,
    handler,
    bridged,
  }));
  const text = JSON.stringify(labels);
  const outline = { id: hashOf(text).slice(0, 24), tasks: text };
  recent.set(key, { labels, outline });
  return outline;
}

export function packDetail({ tasks, error, waitingFor, warnings, restored, pendingHandlers }: Report): Buffer {
  const more: Detail[2] = {};
  for (const [index, { diff, error, output, ignored, note, drift, flapping }] of tasks.entries()) {
    if (diff || error || output || ignored || note || drift || flapping)
      more[index] = { diff, error, output, ignored, note, drift, flapping };
  }
  const notes = Object.entries({ error, waitingFor, warnings, restored, pendingHandlers }).filter(
    ([, note]) => note?.length,
  );
  const detail: Detail = [
    tasks.map(({ status }) => TASK_STATUSES.indexOf(status)).join(''),
    tasks.map(({ milliseconds }) => Math.round(milliseconds * 10) / 10),
    more,
    Object.fromEntries(notes),
  ];
  const bytes = Buffer.from(JSON.stringify(detail));
  return Buffer.concat(
    bytes.length < DEFLATE_FROM ? [Buffer.of(PLAIN), bytes] : [Buffer.of(DEFLATED), deflateRawSync(bytes)],
  );
}

export function unpackRun(outline: string, detail: Buffer): Notes & { tasks: TaskReport[] } {
  const bytes = detail[0] === DEFLATED ? inflateRawSync(detail.subarray(1)) : detail.subarray(1);
  const [statuses, milliseconds, more, notes]: Detail = JSON.parse(bytes.toString());
  const tasks = (JSON.parse(outline) as Label[]).map((label, index) => ({
    ...label,
    status: TASK_STATUSES[Number(statuses[index])] as TaskReport['status'],
    milliseconds: milliseconds[index] as number,
    ...more[index],
  }));
  return { waitingFor: [], warnings: [], restored: [], pendingHandlers: [], ...notes, tasks };
}
