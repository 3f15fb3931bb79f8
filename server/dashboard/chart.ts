import { BUCKET_MS, type RunCount } from '../operations/run-counts.ts';
import { RUN_STATUSES } from '../routes/shapes.ts';

/** Each period with the number of buckets in one of its bars. */
export const PERIODS = { '4h': 1, '24h': 6, '7d': 42 } as const;
export type Period = keyof typeof PERIODS;

const BARS = 48;
/** In hundredths of the chart: one failure among thousands of runs must still show. */
const LEAST_HEIGHT = 2;

type Counts = Record<RunCount['status'], number>;

interface Bar {
  readonly x: number;
  readonly title: string;
  readonly parts: { status: string; y: string; height: string }[];
}

function noCounts(): Counts {
  return Object.fromEntries(RUN_STATUSES.map((status) => [status, 0])) as Counts;
}

function sum(counts: Counts): number {
  return Object.values(counts).reduce((total, count) => total + count, 0);
}

/** When the first bar begins. Bars keep to the clock, so they do not shift between refreshes. */
export function chartStart(period: Period, now: number): number {
  const width = PERIODS[period] * BUCKET_MS;
  return (Math.floor(now / width) - BARS + 1) * width;
}

export function chartOf(
  period: Period,
  start: number,
  counts: readonly RunCount[],
): { period: Period; bars: Bar[]; totals: Counts; total: number } {
  const width = PERIODS[period] * BUCKET_MS;
  const columns = Array.from({ length: BARS }, noCounts);
  const totals = noCounts();
  for (const { bucket, status, count } of counts) {
    const column = columns[Math.floor((bucket - start) / width)];
    if (column) column[status] += count;
    totals[status] += count;
  }
  const scale = (100 - LEAST_HEIGHT * (RUN_STATUSES.length - 1)) / Math.max(1, ...columns.map(sum));
  const bars = columns.map((column, i): Bar => {
    const present = RUN_STATUSES.filter((status) => column[status] > 0);
    let top = 100;
    const parts = present.map((status) => {
      const height = Math.max(LEAST_HEIGHT, column[status] * scale);
      top -= height;
      return { status, y: top.toFixed(1), height: height.toFixed(1) };
    });
    const from = new Date(start + i * width).toISOString().slice(0, 16).replace('T', ' ');
    return {
      x: i + 0.1,
      parts,
      title: `From ${from} UTC: ${present.map((status) => `${column[status]} ${status}`).join(', ')}`,
    };
  });
  return { period, bars, totals, total: sum(totals) };
}
