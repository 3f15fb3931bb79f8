import { messageOf } from '#shared/source/error.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { Client, Refusal, Unavailable } from './client.ts';
import { closeRun, failedRun } from './closing.ts';
import { type Decision, decide, type Occasion, planJob, type Situation } from './decision.ts';
import { reportFacts, storedFactsRefusal, storedTold } from './facts.ts';
import { storedHistory, storedLastRun } from './history.ts';
import { enrolledIdentity } from './identity.ts';
import { contentKey, type Letter, storedManifest } from './job.ts';
import { exclusively } from './lock.ts';
import { log } from './log.ts';
import { drainOutbox, enqueue } from './outbox.ts';
import { localPause, reportPause } from './pause.ts';
import { bootId } from './processes.ts';
import { progressSender } from './progress.ts';
import { answerRotation, mendBlobs, pruneBlobs, pull } from './pull.ts';
import { carryOutReboot } from './reboot.ts';
import { logLetter } from './summary.ts';
import { awaitAbandonedRun, Worker } from './worker.ts';

/** What one look at the situation came to. A run whose worker died at its very end has neither. */
export interface Turn {
  readonly letter?: Letter | undefined;
  readonly rest?: string;
}

/** The steps that `once` and the daemon share. */
export class Agent {
  readonly client: Client = new Client(enrolledIdentity());
  /** Whether the last pull got an answer. */
  online = false;
  /** Why the newest manifest could not be taken, if the server offered one. Reports pass it on. */
  trouble: string | undefined;
  private pruned: number | undefined;

  situation(): Situation {
    const manifest = storedManifest.read();
    const central = manifest?.pause ?? undefined;
    // The server lifts its own pause, so this host's clock counts only while that cannot be heard.
    const lapsed = !this.online && (central?.until ?? Number.POSITIVE_INFINITY) < Date.now() + this.client.skewMs;
    const pause = localPause() ?? (lapsed ? undefined : central);
    return {
      manifest,
      pause,
      history: storedHistory.read() ?? {},
      last: storedLastRun.read(),
      boot: bootId(),
      now: Date.now(),
    };
  }

  /** Asks for a newer manifest, and notes how the server stands. */
  async pull(waitSeconds: number): Promise<boolean> {
    try {
      const fresh = await pull(this.client, waitSeconds);
      [this.online, this.trouble] = [true, undefined];
      return fresh;
    } catch (error) {
      this.online = !(error instanceof Unavailable || error instanceof Refusal);
      this.trouble = this.online ? `A newer manifest could not be taken: ${messageOf(error)}` : undefined;
      throw error;
    }
  }

  /** Sees out a run that an earlier agent began. */
  async recover(): Promise<void> {
    const letter = await exclusively('turn', awaitAbandonedRun);
    if (letter) logLetter(letter);
  }

  /** Runs if there is reason to, in the worker given or a new one. */
  turn(occasion: Occasion | undefined, ready?: Worker): Promise<Turn> {
    return this.perform((situation) => decide(situation, occasion), ready);
  }

  async answerPlan(): Promise<boolean> {
    if (!planJob(this.situation())) return false;
    const { rest } = await this.perform((situation) => {
      const job = planJob(situation);
      return job ? { job } : { rest: 'The plan has been answered' };
    });
    return rest === undefined;
  }

  private perform(choose: (situation: Situation) => Decision, ready?: Worker): Promise<Turn> {
    return exclusively('turn', async () => {
      const abandoned = await awaitAbandonedRun();
      if (abandoned) logLetter(abandoned);
      const situation = this.situation();
      const decision = choose(situation);
      if ('rest' in decision) return decision;
      const job = { ...decision.job, warning: this.trouble ?? storedFactsRefusal.read() };
      if (this.online && situation.last?.outcome === 'failed') await mendBlobs(this.client).catch(() => {});
      const worker = ready ?? new Worker();
      const letter = await worker
        .run(job, progressSender(this.client, job, this.online))
        .finally(() => worker.dismiss());
      if (letter) logLetter(letter);
      if (!job.plan && situation.history.applied?.content !== contentKey(job.content)) {
        // The run may have shut this host out. Only a new connection can show that it has not.
        this.client.reconnect();
        if (job.trigger === 'revision' && letter && 'report' in letter && letter.report.recap.changed > 0)
          storedTold.remove();
      }
      // While the server is out of reach, what a download has brought so far stays for the next try.
      if (this.online && this.pruned !== job.sequence) {
        await pruneBlobs().catch((error) => log.warn(`Old blobs stay: ${messageOf(error)}`));
        this.pruned = job.sequence;
      }
      return { letter };
    });
  }

  /** A revoked host keeps its reports for when it has joined again. What the server refuses otherwise is dropped. */
  private async refusalOf(what: string, work: Promise<unknown>): Promise<string | undefined> {
    try {
      await work;
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal) || error.status === 401) throw error;
      const refusal = `${what} was refused. ${error.message}`;
      log.error(refusal);
      return refusal;
    }
  }

  sendReports(): Promise<void> {
    this.client.adopt(enrolledIdentity());
    return drainOutbox(async (letter) => {
      const [route, body] =
        'plan' in letter ? [AGENT_ROUTES.plans, letter.plan] : [AGENT_ROUTES.reports, letter.report];
      await this.refusalOf('A report', this.client.call(route, { method: 'POST', body }));
    });
  }

  /** All else that the server is to hear. */
  async sendNews(): Promise<void> {
    await this.refusalOf('The pause', reportPause(this.client));
    await answerRotation(this.client);
    const refusal = await this.refusalOf('The set of facts', reportFacts(this.client));
    if (refusal) storedFactsRefusal.write(refusal);
    else storedFactsRefusal.remove();
  }

  /** Queues a failed run for a fault that keeps any from starting. The host would otherwise seem well, as it still calls. */
  reportFault(fault: string): void {
    try {
      const manifest = storedManifest.read();
      const afresh = { manifest, history: {}, last: undefined, pause: undefined, boot: bootId(), now: Date.now() };
      const decision = decide(afresh, 'manual');
      if ('job' in decision) enqueue(failedRun(decision.job, fault));
    } catch (error) {
      log.error(`That could not be reported: ${messageOf(error)}`);
    }
  }

  /** Reboots if the last run asked for it. Its report goes first, if it can. */
  async rebootIfDue(): Promise<void> {
    const fault = await carryOutReboot(() => this.sendReports().catch(() => {}));
    if (fault === undefined) return;
    log.error(fault);
    const decision = decide(this.situation(), 'manual');
    if ('job' in decision) closeRun(decision.job, failedRun(decision.job, fault), false);
    await this.sendReports().catch(() => {});
  }
}
