import { watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_SCHEDULE } from '#shared/wire/manifest.ts';
import { Agent, type Turn } from './agent.ts';
import { backoff } from './backoff.ts';
import { Refusal, Unavailable } from './client.ts';
import { type Occasion, retryWaitMs, type Situation } from './decision.ts';
import { DriftWatch } from './drift.ts';
import { agentFolder } from './folder.ts';
import { storedLastRun } from './history.ts';
import { storedManifest } from './job.ts';
import { explain, log } from './log.ts';
import { announceReady, notifySystemd } from './notify.ts';
import { storedPause } from './pause.ts';
import { Ticker } from './schedule.ts';
import { readManaged } from './signatures.ts';
import { collectWhenQuiet } from './thrift.ts';
import { confirmUpgrade, mindTrial, upgradeIfOffered } from './upgrade.ts';

/** Under the 60 s after which common proxies give up on a silent request. */
const POLL_SECONDS = 50;
/** How long the next poll is put off, so that a run's report can take its connection. */
const LEND_MS = 30_000;
const UPGRADE_CHECK_MS = 3_600_000;
/** A run that ended this shortly before the start may be what restarted the agent, and must not be run again for it. */
const JUST_RAN_MS = 5000;

function occasionAtStart({ last, boot, now }: Situation, startedAt: number): Occasion | undefined {
  if (last?.boot !== boot) return 'boot';
  return last.endedAt >= startedAt - JUST_RAN_MS && last.endedAt <= now ? undefined : 'schedule';
}

/** Lets a loop sleep until there is something for it. A ring that comes while it is busy is kept. */
class Bell {
  private rung = false;
  private wake: (() => void) | undefined;

  /** Whether its loop is asleep, with nothing to do. */
  get quiet(): boolean {
    return this.wake !== undefined;
  }

  ring(): void {
    this.rung = true;
    this.wake?.();
    this.wake = undefined;
  }

  async heard(): Promise<void> {
    if (!this.rung)
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    this.rung = false;
  }
}

/** Three loops: one listens to the server, one runs, and one tells the server. None waits for another's trouble. */
class Daemon {
  private readonly agent = new Agent();
  private readonly work = new Bell();
  private readonly post = new Bell();
  private readonly ticker = new Ticker(() => this.ask('schedule'));
  private readonly drift = new DriftWatch(() => this.ask('drift'));
  private occasion: Occasion | undefined;
  private alarm: NodeJS.Timeout | undefined;
  private paused = false;
  private revoked = false;
  private resting: string | undefined;
  private upgradeCheckAt = 0;
  /** How many turns have ended, and of how many the server has had the chance to hear. */
  private readonly turns = { ended: 0, told: 0 };
  private readonly told = new Bell();

  async run(): Promise<void> {
    const { host, url } = this.agent.client.identity;
    log.info({ host, url }, `Started as ${host}, with the server ${url}`);
    announceReady();
    mindTrial();
    watch(
      agentFolder(),
      (_, name) => (name === storedPause.name || name === storedLastRun.name) && this.work.ring(),
    ).on('error', () => {});
    const heard = new Bell();
    await Promise.all([this.listen(heard), this.converge(heard), this.tell()]);
  }

  private ask(occasion: Occasion): void {
    this.occasion ??= occasion;
    this.work.ring();
  }

  private async listen(heard: Bell): Promise<void> {
    let version: string | undefined;
    // A server that stops ends its polls early. The next request does not wait, to learn at once who answers now.
    let cutShort = false;
    for (let failures = 0, complaint = ''; ;) {
      const began = performance.now();
      const wasOnline = this.agent.online;
      try {
        const tick = this.ticker.next ?? Number.POSITIVE_INFINITY;
        const usual: number = wasOnline && !cutShort ? POLL_SECONDS : 0;
        const wait = Math.min(usual, Math.max(0, tick - Date.now()) / 1000);
        const fresh = await this.agent.pull(wait);
        cutShort = !fresh && performance.now() - began < (wait - 1) * 1000;
        if (failures > 0) log.info('The server answers again');
        [failures, complaint, this.revoked] = [0, '', false];
        confirmUpgrade();
        // A server that has been away may have been upgraded; and one can restart between two polls, unnoticed.
        if (!wasOnline || version !== this.agent.client.serverVersion) this.upgradeCheckAt = 0;
        version = this.agent.client.serverVersion;
        if (fresh || performance.now() >= this.upgradeCheckAt) this.work.ring();
        this.post.ring();
        heard.ring();
        if (cutShort) await sleep(Math.max(0, began + 1000 - performance.now()));
        else if (fresh) await this.lendConnection();
        else if (wait < usual)
          await sleep(Math.min(Math.max(tick - Date.now(), 0), 1000) + 1).then(() => this.lendConnection());
      } catch (error) {
        this.revoked ||= error instanceof Refusal && error.status === 401;
        if (explain(error) !== complaint) log[error instanceof Unavailable ? 'warn' : 'error'](explain(error));
        complaint = explain(error);
        if (this.revoked) this.work.ring();
        this.post.ring();
        heard.ring();
        await sleep(backoff(++failures, error instanceof Unavailable ? error.retryAfterMs : 0));
      }
    }
  }

  /** A second connection would cost the server more than the run's report does, so a poll ends at a tick and waits. */
  private async lendConnection(): Promise<void> {
    const awaited = this.turns.ended + (this.work.quiet ? 0 : 1);
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      this.told.ring();
    }, LEND_MS);
    while (this.turns.told < awaited && !late) await this.told.heard();
    clearTimeout(timer);
  }

  private async tell(): Promise<void> {
    for (let failures = 0; ;) {
      if (failures === 0) await this.post.heard();
      try {
        await this.sendAll();
        failures = 0;
        collectWhenQuiet();
      } catch (error) {
        if (failures === 0) log.warn(`Reports wait: ${explain(error)}`);
        await sleep(backoff(++failures, error instanceof Unavailable ? error.retryAfterMs : 0));
      }
    }
  }

  private async sendAll(): Promise<void> {
    const { ended } = this.turns;
    try {
      if (this.agent.online) await this.agent.sendReports();
      if (this.agent.online) await this.agent.sendNews();
    } finally {
      this.turns.told = ended;
      this.told.ring();
    }
  }

  private async converge(heard: Bell): Promise<void> {
    const startedAt = Date.now();
    let started = false;
    await heard.heard();
    for (let failures = 0, complaint = ''; ;) {
      try {
        if (!started) await this.agent.recover();
        if (!started) this.occasion = occasionAtStart(this.agent.situation(), startedAt);
        started = true;
        await this.takeTurn();
        [failures, complaint] = [0, ''];
      } catch (error) {
        log.error(explain(error));
        if (explain(error) !== complaint) this.agent.reportFault(explain(error));
        [failures, complaint] = [failures + 1, explain(error)];
      }
      this.turns.ended++;
      this.post.ring();
      await (failures > 0 ? sleep(backoff(failures)) : this.work.heard());
    }
  }

  private async takeTurn(): Promise<void> {
    const { agent } = this;
    const schedule = storedManifest.read()?.schedule ?? DEFAULT_SCHEDULE;
    this.ticker.follow(schedule.cron, agent.client.identity.host);
    const paused = agent.situation().pause !== undefined;
    const occasion = this.occasion ?? (this.paused && !paused ? 'schedule' : undefined);
    [this.occasion, this.paused] = [undefined, paused];

    this.drift.suspend();
    const turn: Turn = this.revoked
      ? { rest: 'This host has been revoked, so it does not run' }
      : await agent.turn(occasion);
    this.post.ring();
    if (turn.rest !== this.resting && (occasion || paused || this.revoked)) {
      if (turn.rest) log.info(turn.rest);
      notifySystemd(`STATUS=${turn.rest?.split('\n')[0] ?? 'Converging on schedule'}`);
      this.resting = turn.rest;
    }
    if (await agent.answerPlan()) this.post.ring();
    await agent.rebootIfDue();

    const situation = agent.situation();
    const retry = retryWaitMs(situation);
    const idle = paused || this.revoked || !situation.manifest?.content || situation.history.reboot !== undefined;
    const watching = schedule.mode !== 'on-change' && !idle && !retry;
    const changed = turn.letter && 'report' in turn.letter ? turn.letter.report.recap.changed > 0 : undefined;
    this.drift.resume(watching ? readManaged() : new Map(), changed);

    clearTimeout(this.alarm);
    const lifts = (situation.pause?.until ?? 0) - situation.now;
    if (lifts > 0) this.alarm = setTimeout(() => this.work.ring(), Math.min(lifts, UPGRADE_CHECK_MS));
    else if (retry !== undefined && !idle) this.alarm = setTimeout(() => this.ask('retry'), retry + 10);
    if (agent.online && performance.now() >= this.upgradeCheckAt) await this.upgrade();
  }

  private async upgrade(): Promise<void> {
    this.upgradeCheckAt = performance.now() + UPGRADE_CHECK_MS;
    // systemd starts the new release in this one's place.
    if (!this.paused && process.env.NOTIFY_SOCKET && (await upgradeIfOffered(this.agent.client))) process.exit(0);
  }
}

/** Runs until it is stopped. A run that is under way then goes on, and the next start collects its report. */
export function runDaemon(): Promise<void> {
  process.on('SIGTERM', () => process.exit(0));
  return new Daemon().run();
}
