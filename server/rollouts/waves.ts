import type { Row } from '../store/tables.ts';

/**
 * `canary` is one host for each distinct set of plays. A `count` or `percent` includes the hosts of earlier waves.
 * `hosts` are those that a pattern names.
 */
export type Wave =
  | { readonly kind: 'canary' }
  | { readonly kind: 'all' }
  | { readonly kind: 'count' | 'percent'; readonly size: number }
  | { readonly kind: 'hosts'; readonly pattern: string };

export const DEFAULT_WAVES: readonly Wave[] = [{ kind: 'canary' }, { kind: 'percent', size: 25 }, { kind: 'all' }];

export function waveName(wave: Wave): string {
  if (wave.kind === 'hosts') return wave.pattern;
  return 'size' in wave ? `${wave.size}${wave.kind === 'percent' ? '%' : ' hosts'}` : wave.kind;
}

export interface Member extends Pick<Row<'rollout_hosts'>, 'host' | 'plays' | 'wave' | 'state' | 'finished_at'> {
  readonly silent: boolean;
  readonly paused: boolean;
}

interface Course {
  /** The last is `all`. There are none if every host was given the revision at once. */
  readonly waves: readonly Wave[];
  /** The index of the wave under way. */
  readonly wave: number;
  readonly soakMs: number;
}

export interface Decision {
  readonly state: 'rolling' | 'halted' | 'complete';
  readonly wave: number;
  /** The hosts that halt it. */
  readonly halting: readonly Member[];
  /** The hosts that get the revision now. */
  readonly admitted: readonly string[];
}

function quotaOf(wave: Wave, members: number): number {
  if (wave.kind === 'percent') return Math.ceil((wave.size * members) / 100);
  return wave.kind === 'count' ? wave.size : members;
}

const CUT_OFF_HOSTS = 3;
/** Two turns of an agent that runs on a timer; a daemon tries again within a minute. */
const RETURN_MS = 600_000;

/**
 * When most hosts are silent, it is likelier the network than they. The first one back must not end the roll-out, or
 * the rest would all take the revision together as they return.
 */
function mayBeCutOff(members: readonly Member[], done: readonly Member[], now: number): boolean {
  const unheard = members.filter(({ state, silent, paused }) => state === 'pending' && silent && !paused).length;
  const recent = done.some(({ finished_at }) => (finished_at ?? 0) + RETURN_MS > now);
  return recent && unheard >= CUT_OFF_HOSTS && unheard > members.length / 2;
}

/**
 * Where a roll-out stands, and which of the hosts that are asking may go. A slot that nobody asks for holds nobody up,
 * so a dead host blocks nothing.
 */
export function decide(course: Course, members: readonly Member[], asking: Iterable<string>, now: number): Decision {
  const { soakMs } = course;
  const waves: readonly Wave[] = course.waves.length > 0 ? course.waves : [{ kind: 'all' }];
  const halting = members.filter(
    ({ state, silent, paused }) =>
      state === 'failed' || (silent && !paused && (state === 'running' || state === 'done')),
  );
  if (halting.length > 0) return { state: 'halted', wave: course.wave, halting, admitted: [] };

  const done = members.filter(({ state }) => state === 'done');
  const running = members.filter(({ state, paused }) => state === 'running' && !paused);
  const pending = members.filter(({ state }) => state === 'pending');
  const expected = pending.filter(({ silent, paused }) => !silent && !paused);
  const nobodyLeft = running.length === 0 && expected.length === 0 && (done.length > 0 || pending.length === 0);
  if (nobodyLeft && !mayBeCutOff(members, done, now)) {
    return { state: 'complete', wave: waves.length - 1, halting, admitted: [] };
  }

  const soaked = done.filter(({ finished_at }) => (finished_at ?? 0) + soakMs <= now);
  const isOver = (wave: Wave, index: number): boolean => {
    if (wave.kind === 'all' || running.length > 0 || soaked.length < done.length) return false;
    if (wave.kind === 'hosts') return !expected.some((member) => member.wave === index);
    return done.length >= (wave.kind === 'canary' ? 1 : quotaOf(wave, members.length));
  };
  let index = course.wave;
  while (isOver(waves[index] as Wave, index)) index++;

  const wave = waves[index] as Wave;
  const free = quotaOf(wave, members.length) - running.length - done.length;
  // A set of plays whose canary comes late still sends one host ahead, whichever wave is open by then.
  const canaries = waves[0]?.kind === 'canary';
  const proven = new Set(wave.kind === 'canary' ? [] : soaked.map(({ plays }) => plays));
  const tried = new Set([...running, ...done].map(({ plays }) => plays));
  const waiting = new Map(pending.map((member) => [member.host, member]));
  const admitted: string[] = [];
  for (const host of asking) {
    const member = waiting.get(host);
    if (admitted.length >= free) break;
    if (!member || member.paused) continue;
    if (wave.kind === 'hosts' && (member.wave ?? waves.length) > index) continue;
    if (canaries && !proven.has(member.plays) && tried.has(member.plays)) continue;
    tried.add(member.plays);
    admitted.push(host);
  }
  return { state: 'rolling', wave: index, halting, admitted };
}
