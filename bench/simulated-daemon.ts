import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import { partHashes } from '#shared/wire/content.ts';
import type { Invitation } from '#shared/wire/enrolment.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import type { TaskReport } from '#shared/wire/report.ts';
import { type Answer, SimulatedHost } from './simulated-host.ts';

const POLL_MS = 50_000;

/**
 * Uses the network as `towline agent start` does. It keeps one connection, on which its poll ends when a run is due,
 * its report goes out, and its next poll begins. New content is fetched, and reported on a new connection.
 */
export class SimulatedDaemon extends SimulatedHost {
  private readonly connect: () => Dispatcher;
  private readonly tasks: TaskReport[];
  /** The moments, by `performance.now()`, at which runs are due. */
  readonly due: number[] = [];
  /** For each of those, how long after it the report was acknowledged. */
  readonly delays: number[] = [];
  turnedAway = 0;
  private stopped = false;

  constructor(name: string, invitation: Invitation, connect: () => Dispatcher, tasks: TaskReport[]) {
    super(name, invitation, connect());
    this.connect = connect;
    this.tasks = tasks;
  }

  /** Until it is stopped. */
  async attend(): Promise<void> {
    try {
      while (!this.stopped) await this.turn();
    } catch (error) {
      if (!this.stopped) throw error;
    }
  }

  stop(): Promise<void> {
    this.stopped = true;
    return this.line.destroy();
  }

  private async turn(): Promise<void> {
    const held = this.manifest;
    const left = (): number => (this.due[this.delays.length] ?? Number.POSITIVE_INFINITY) - performance.now();
    await this.persist(() => this.pull(Math.ceil(Math.max(1, Math.min(left(), POLL_MS))) / 1000));
    if (this.manifest?.revision !== held?.revision) await this.takeUp(held?.content ? partHashes(held.content) : []);
    else if (left() <= 0) {
      await this.persist(() => this.report({ tasks: this.tasks }));
      this.delays.push(-left());
    }
  }

  private async takeUp(held: readonly string[]): Promise<void> {
    const parts = this.manifest?.content ? partHashes(this.manifest.content) : [];
    for (const hash of parts.filter((part) => !held.includes(part)))
      await this.persist(() => this.call('GET', `${AGENT_ROUTES.blobs}/${hash}`));
    await this.call('POST', AGENT_ROUTES.progress, { run: 'run', task: 'The first', done: 0, changed: 0, failed: 0 });
    await this.line.close();
    this.line = this.connect();
    await this.persist(() => this.report({ tasks: this.tasks, trigger: 'revision' }));
  }

  private async persist(request: () => Promise<Answer>): Promise<void> {
    for (let answer = await request(); answer.status >= 400; answer = await request()) {
      const seconds = Number(answer.headers['retry-after']);
      if (!seconds) throw new Error(`${this.name} was answered ${answer.status}: ${answer.body}`);
      this.turnedAway++;
      await sleep(seconds * 1000);
    }
  }
}
