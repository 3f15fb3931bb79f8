import { messageOf, TowlineError } from '#shared/source/error.ts';
import { Agent, type Turn } from './agent.ts';
import { Refusal } from './client.ts';
import type { Occasion, Situation } from './decision.ts';
import { explain, log } from './log.ts';
import { queuedNames } from './outbox.ts';
import { takeTick } from './schedule.ts';
import { withoutTiering } from './thrift.ts';
import { confirmUpgrade, upgradeIfOffered } from './upgrade.ts';
import { Worker } from './worker.ts';

/** The exit codes of `agent once`, beside 0 for a host that converged and 1 for an error. */
const FAILED = 2;
const NOT_RUN = 3;

/** The timer fires every few minutes to hear the news, and that is not yet a reason to run. */
async function timersOccasion({ manifest, history, last, boot }: Situation): Promise<Occasion | undefined> {
  if (manifest && (await takeTick(manifest.schedule.cron))) return 'schedule';
  if (last?.boot !== boot) return 'boot';
  return history.retry && 'retry';
}

/** One pull, run and report. For the timer, a host that is paused or has nothing to run is no failure. */
export async function once(worker: Worker, timer: boolean): Promise<number> {
  const agent = new Agent();
  try {
    await withoutTiering(() => agent.pull(0));
    confirmUpgrade();
  } catch (error) {
    if (error instanceof Refusal || !agent.situation().manifest) throw error;
    log[agent.trouble ? 'error' : 'warn'](`${messageOf(error)}. The last verified manifest runs.`);
  }
  const turn = async (): Promise<Turn> =>
    agent.turn(timer ? await timersOccasion(agent.situation()) : 'manual', worker);
  const { letter, rest } = await turn().catch(async (error) => {
    agent.reportFault(explain(error));
    await agent.sendReports().catch(() => {});
    throw error;
  });
  if (rest) log.info(rest);
  try {
    if (agent.online) {
      await agent.answerPlan();
      await agent.sendReports();
      await agent.sendNews();
      if (timer) await upgradeIfOffered(agent.client);
    }
  } catch (error) {
    if (error instanceof Refusal || !(error instanceof TowlineError)) throw error;
    log.warn(`${messageOf(error)}. ${queuedNames().length} reports wait.`);
  } finally {
    await agent.rebootIfDue();
  }
  if (agent.trouble) return 1;
  const outcome = rest
    ? undefined
    : letter && 'report' in letter
      ? letter.report.outcome
      : agent.situation().last?.outcome;
  return outcome === 'converged' ? 0 : outcome === 'failed' ? FAILED : timer ? 0 : NOT_RUN;
}

/** What a new release must manage before it takes over: to read the state, start a worker, and hear from the server. */
export async function checkIn(): Promise<void> {
  const agent = new Agent();
  const worker = new Worker([]);
  try {
    agent.situation();
    await agent.pull(0);
    if (!(await worker.started)) throw new TowlineError('A worker does not start');
  } finally {
    worker.dismiss();
  }
}
