import { createTask } from 'node-cron';
import { ParseError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { parseDuration } from '#shared/text/duration.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { DEFAULT_SCHEDULE, type Schedule } from '#shared/wire/manifest.ts';
import { DEFAULT_WAVES, type Wave } from '../rollouts/waves.ts';
import type { Revision } from '../scope/seam.ts';
import { matchAt } from '../scope/survey.ts';
import type { StoredLayout } from './layout.ts';

function seconds(written: string | number | undefined): number | undefined {
  return written === undefined ? undefined : parseDuration(String(written));
}

/** Enough for the gaps of a weekly pattern of daily runs, or of one hour's runs. */
const SAMPLED_RUNS = 8;

function longestGap(cron: string): number {
  const task = createTask(cron, () => {});
  const times = task.getNextRuns(SAMPLED_RUNS).map(Number);
  task.destroy();
  return Math.ceil(Math.max(...times.map((time, index) => time - (times[index - 1] ?? Date.now()))) / 1000);
}

/** Gives each host's schedule, and the seconds that may pass between its runs. */
export function timetable({ settings, inventory }: Revision): (host: string) => { schedule: Schedule; period: number } {
  const groups = Object.entries(settings.groups).map(([name, timing]) => {
    const hosts = inventory.groups.get(name);
    if (hosts) return { timing, hosts: new Set(hosts) };
    const hint = didYouMean(name, [...inventory.groups.keys()]);
    throw new ParseError(`the inventory has no group '${name}'`, { at: settings.at('groups', name), hint });
  });
  const periods = new Map<string, number>();
  return (host) => {
    const timings = [settings, ...groups.filter(({ hosts }) => hosts.has(host)).map(({ timing }) => timing)];
    const schedule = timings.reduce<Schedule>(
      (weaker, timing) => ({
        cron: timing.schedule ?? weaker.cron,
        mode: timing.mode ?? weaker.mode,
        timeoutSeconds: seconds(timing.timeout) ?? weaker.timeoutSeconds,
      }),
      DEFAULT_SCHEDULE,
    );
    const period = periods.getOrInsertComputed(schedule.cron, () => longestGap(schedule.cron));
    return { schedule, period };
  };
}

function readWave(written: string | number): Wave {
  const [, size, percent] = /^(\d+)(%?)$/.exec(String(written)) ?? [];
  if (size) return { kind: percent ? 'percent' : 'count', size: Number(size) };
  return written === 'all' ? { kind: 'all' } : { kind: 'hosts', pattern: String(written) };
}

function hostsOfWave(inventory: Revision['inventory'], pattern: string, at: Position | undefined): string[] {
  const hosts = matchAt(inventory, pattern, at);
  if (hosts.length === 0) throw new ParseError(`the wave '${pattern}' matches no host`, { at });
  return hosts;
}

export function arrange({ settings, inventory }: Revision): StoredLayout {
  const written = settings.rollout.waves?.map(readWave);
  const waves = written?.at(-1)?.kind === 'all' ? written : written ? [...written, readWave('all')] : DEFAULT_WAVES;
  const named = waves.map((wave, index) => {
    const at = settings.at('rollout', 'waves', index);
    if ('size' in wave && (wave.size === 0 || (wave.kind === 'percent' && wave.size > 100)))
      throw new ParseError('a wave is at least one host, and at most 100%', { at });
    return wave.kind === 'hosts' ? hostsOfWave(inventory, wave.pattern, at) : [];
  });
  return { groups: [...inventory.groups], waves, named, soak: seconds(settings.rollout.soak) ?? 0 };
}
