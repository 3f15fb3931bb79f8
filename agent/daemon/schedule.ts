import { messageOf } from '#shared/source/error.ts';
import { hashOf } from '#shared/wire/content.ts';
import { askProcess } from './environment.ts';
import { log } from './log.ts';
import { Stored } from './state.ts';

const FIVE_MINUTES_MS = 300_000;
/** A timer does not follow the clock when that is set, so a long wait is worked out again this often. */
const LONGEST_WAIT_MS = 3_600_000;

/** The host's own delay after each tick, which spreads a fleet over the interval, or over five minutes at most. */
export function offsetOf(host: string, ticks: readonly number[]): number {
  const gaps = ticks.slice(1).map((tick, index) => tick - (ticks[index] ?? 0));
  const share = Number.parseInt(hashOf(host).slice(0, 8), 16) / 2 ** 32;
  return Math.floor(share * Math.min(FIVE_MINUTES_MS, ...gaps));
}

/** The next few, after those of the last `backMs`. */
function ticksOf(cron: string, backMs = 0): Promise<number[]> {
  return askProcess('timetable', [cron, String(backMs)]) as Promise<number[]>;
}

const storedTick = new Stored<{ cron: string; lookedAt: number; next: number }>('tick.json', 'casual');

/** For an agent with no resident process: whether the schedule has had a tick since this last said so. */
export async function takeTick(cron: string): Promise<boolean> {
  const [known, now] = [storedTick.read(), Date.now()];
  if (known?.cron === cron && known.lookedAt <= now && now < known.next) return false;
  // systemd's own delay spreads these hosts, so they need no offset.
  const [next = 0] = await ticksOf(cron);
  storedTick.write({ cron, lookedAt: now, next });
  return known !== undefined && now >= known.next;
}

/** The coming times, by this host's clock and time zone, at which it runs. */
export async function runTimes(cron: string, host: string): Promise<number[]> {
  // A tick that has passed may still have its run to come.
  const ticks = await ticksOf(cron, FIVE_MINUTES_MS);
  const offset = offsetOf(host, ticks);
  return ticks.map((tick) => tick + offset).filter((time) => time > Date.now());
}

/** Calls `onTick` at each of a host's run times. */
export class Ticker {
  private readonly onTick: () => void;
  private awaited: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private following: { cron: string; host: string } | undefined;

  constructor(onTick: () => void) {
    this.onTick = onTick;
  }

  /** When the next one is, if that is known. It is not once the clock has jumped past it, as after a suspend. */
  get next(): number | undefined {
    return this.awaited !== undefined && this.awaited > Date.now() ? this.awaited : undefined;
  }

  follow(cron: string, host: string): void {
    if (this.following?.cron === cron && this.following.host === host) return;
    this.following = { cron, host };
    clearTimeout(this.timer);
    void this.arm(this.following, []);
  }

  private async arm(following: { cron: string; host: string }, known: number[]): Promise<void> {
    let times = known.filter((time) => time > Date.now());
    this.awaited = undefined;
    if (times.length === 0) {
      times = await runTimes(following.cron, following.host).catch((error) => {
        log.error(
          `The schedule '${following.cron}' cannot be read, so the next run is in five minutes: ${messageOf(error)}`,
        );
        return [Date.now() + FIVE_MINUTES_MS];
      });
    }
    if (following !== this.following) return;
    [this.awaited] = times;
    const wait = (this.awaited ?? 0) - Date.now();
    const expected = Date.now() + Math.min(wait, LONGEST_WAIT_MS);
    this.timer = setTimeout(
      () => {
        const due = wait <= LONGEST_WAIT_MS;
        if (due) this.onTick();
        const clockWasSet = Math.abs(Date.now() - expected) > 5000;
        void this.arm(following, clockWasSet ? [] : times.slice(due ? 1 : 0));
      },
      Math.min(wait, LONGEST_WAIT_MS),
    );
  }
}
