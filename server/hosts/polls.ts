import { inSlices } from '../pacing.ts';

/** More than an agent and a hand-run `once` would open. The oldest is ended to make room. */
const MAX_FOR_HOST = 4;

/** One request for a manifest. A wake that comes while it is busy is kept for its next wait. */
export class Poll {
  readonly wakesBefore: number;
  private roused = false;
  private ended = false;
  private resume: (() => void) | undefined;

  /** `wakesBefore` is how many there had been, of any host, when it opened. */
  constructor(wakesBefore: number) {
    this.wakesBefore = wakesBefore;
  }

  wake(): void {
    this.roused = true;
    this.resume?.();
  }

  end(): void {
    this.ended = true;
    this.resume?.();
  }

  /** Whether there is reason to look again. */
  async woken(): Promise<boolean> {
    if (!this.roused && !this.ended) {
      await new Promise<void>((resolve) => {
        this.resume = resolve;
      });
    }
    this.roused = false;
    return !this.ended;
  }
}

/** The hosts that are asking this replica for a manifest, in the order of their coming. */
export class Polls {
  private readonly open = new Map<string, Poll[]>();
  private stopping = false;
  /** Rises with each call of `wake`. */
  wakes = 0;

  get size(): number {
    return this.open.size;
  }

  hosts(): Iterable<string> {
    return this.open.keys();
  }

  async during<T>(host: string, seconds: number, work: (poll: Poll) => Promise<T>): Promise<T> {
    const poll = new Poll(this.wakes);
    const polls = this.open.getOrInsert(host, []);
    polls.push(poll);
    polls.at(-MAX_FOR_HOST - 1)?.end();
    const timer = seconds > 0 && !this.stopping ? setTimeout(() => poll.end(), seconds * 1000) : undefined;
    if (!timer) poll.end();
    try {
      return await work(poll);
    } finally {
      clearTimeout(timer);
      polls.splice(polls.indexOf(poll), 1);
      if (polls.length === 0) this.open.delete(host);
    }
  }

  wake(hosts: readonly string[] | 'all'): Promise<void> {
    this.wakes++;
    return inSlices(hosts === 'all' ? [...this.open.keys()] : hosts, (names) => {
      for (const name of names) for (const poll of this.open.get(name) ?? []) poll.wake();
    });
  }

  stop(): void {
    this.stopping = true;
    for (const polls of this.open.values()) for (const poll of polls) poll.end();
  }
}
