import { dirname, join } from 'node:path';
import { loadPlaybook } from '#shared/playbook/load.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import { cut } from '#shared/text/cut.ts';
import { longJson } from '#shared/text/long-json.ts';
import { WithheldError } from '#shared/values/absence.ts';
import { type RawDict, Secret, Withheld } from '#shared/values/value.ts';
import type { Scopes } from '#shared/variables/scopes.ts';
import { decodeData, type Encoded, encode } from '#shared/wire/codec.ts';
import { unpackContent } from '#shared/wire/content.ts';
import { A_REBOOT } from '#shared/wire/protocol.ts';
import type { TaskReport } from '#shared/wire/report.ts';
import { openScopes, type RunRequest, runPlays } from '../executor/run.ts';
import { secretHider } from '../pull/hiding.ts';
import { openShare } from '../pull/share.ts';
import { RebootDue } from '../unattended/reboot.ts';
import { Unattended } from '../unattended/safeguards.ts';
import { keysOf } from '../unattended/setting.ts';
import { readBlob } from './blobs.ts';
import { letterOf, type RunResult } from './closing.ts';
import { type History, recordSettled, recordStart, storedHistory, updateHistory } from './history.ts';
import { contentKey, type Job, type Letter, revisionKey } from './job.ts';
import { layProject } from './project-folder.ts';
import { fitted, Recorder } from './recorder.ts';

const FLAPPING_RUNS = 3;
/** They share a report with its tasks. */
const MOST_EXPORTED_MEBIBYTES = 2;

type Ending = Pick<RunResult, 'outcome' | 'error'> & { readonly waitingFor?: string[] };

/** The server would refuse the whole report for exports that it cannot take, and so never hear of the run. */
function whyUnsendable(exports: Encoded): string | undefined {
  if (Buffer.byteLength(longJson(exports)) > MOST_EXPORTED_MEBIBYTES * 2 ** 20)
    return `Together they may have at most ${MOST_EXPORTED_MEBIBYTES} MiB`;
  try {
    decodeData(exports);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** One job, from its content to its report. */
export class Convergence {
  private readonly job: Job;
  readonly recorder: Recorder = new Recorder();
  private history: History = {};
  private safeguards: Unattended | undefined;
  private exports: Encoded | undefined;
  /** This very content has converged before, so what changes now has drifted since. */
  private repairing = false;

  constructor(job: Job) {
    this.job = job;
  }

  async run(): Promise<Letter> {
    let ending: Ending;
    if (this.job.warning) this.recorder.warn(this.job.warning);
    try {
      ending = { outcome: (await this.play()) ? 'converged' : 'failed' };
    } catch (error) {
      ending = this.endingOf(error);
    }
    const unsendable = this.exports && whyUnsendable(this.exports);
    try {
      this.safeguards?.runEnded(ending.outcome === 'converged');
      this.markChanges();
      if (unsendable) recordSettled(this.job);
    } catch (error) {
      this.recorder.warn(`The agent could not store its state: ${messageOf(error)}`);
    }
    if (!unsendable) return this.letter(ending);
    // Other hosts would take missing exports for undefined, so the run fails and the last ones stay.
    this.exports = undefined;
    return this.letter({
      outcome: 'failed',
      error: `The values that towline.yml exports cannot be sent. ${unsendable}`,
    });
  }

  letter({ outcome, error, waitingFor = [] }: Ending): Letter {
    const { job, recorder, exports } = this;
    const reports = recorder.tasks.map(({ report }): TaskReport => {
      return job.plan && report.status === 'held' ? { ...report, unpredicted: true } : report;
    });
    const tasks = fitted(reports);
    if (tasks.length < reports.length)
      recorder.warn(`${reports.length - tasks.length} tasks are left out of this report, for its size`);
    const recap = error === undefined ? recorder.recap : { ...recorder.recap, failed: recorder.recap.failed || 1 };
    const result = { outcome, error, waitingFor, recap, tasks, warnings: [...recorder.warnings] };
    return letterOf(job, result, { restored: this.safeguards?.restored.slice(0, 1000) ?? [], exports });
  }

  private endingOf(error: unknown): Ending {
    if (error instanceof RebootDue) return { outcome: 'waiting', waitingFor: [A_REBOOT] };
    const peer = error instanceof WithheldError ? error.withheld.waitingFor : undefined;
    if (peer !== undefined) return { outcome: 'waiting', waitingFor: [peer] };
    // No line is quoted, since it may be from a file that came out of the vault.
    const known = error instanceof TowlineError && explainError(error, { root: this.recorder.root });
    return { outcome: 'failed', error: cut(this.recorder.hide(known || messageOf(error))) };
  }

  private async play(): Promise<boolean> {
    const { job, recorder } = this;
    const revision = revisionKey(job.content);
    const before = storedHistory.read() ?? {};
    const same = before.attempted?.content === contentKey(job.content);
    const history = recordStart(job);
    this.history = history;
    this.repairing =
      same && !job.plan && before.applied?.content === contentKey(job.content) && !history.rebooted?.resuming;

    const content = unpackContent(job.content, readBlob);
    const root = layProject(job.content.tree, content.tree);
    recorder.root = root;
    recorder.hide = secretHider(content, root);
    const { run } = content;
    const published = job.plan?.published && unpackContent(job.plan.published, readBlob).run.rules;
    // A plan must change nothing, so it runs no command that only the unpublished project allows.
    const pipes = job.plan ? run.rules.pipes.filter((pipe) => published?.pipes.includes(pipe)) : run.rules.pipes;
    const { stage, ...share } = openShare(
      { ...content, run: { ...run, rules: { ...run.rules, pipes } } },
      root,
      job.host,
    );
    const admit = stage.admit.bind(stage);
    stage.admit = (placement) => {
      this.safeguards?.reached(placement);
      return admit(placement);
    };
    const environment = { ...process.env } as Record<string, string>;
    const request: RunRequest = {
      ...share,
      root,
      environment,
      options: {
        check: job.check,
        diff: true,
        verbosity: 0,
        terse: true,
        tags: run.tags.length > 0 ? run.tags : ['all'],
        skipTags: run.skipTags,
        pythonModules: run.rules.pythonModules,
      },
      listener: (event) => recorder.hear(event),
      stage,
    };
    const scopes = openScopes(request, dirname(join(root, run.playbooks[0] ?? '')));
    const plays = run.playbooks.flatMap((name) => loadPlaybook(scopes, name, root));
    const warn = (message: string): void => recorder.warn(message);
    const setting = {
      job,
      content,
      root,
      revision,
      history,
      scopes,
      plays,
      playKeys: keysOf(plays),
      environment,
      warn,
    };
    // An audit shows once what a new revision would run, and after that only what has drifted.
    const settled = history.settled === revision || (job.check && !job.plan && same && !job.converge);
    this.safeguards = new Unattended(setting, settled);
    const { exitCode } = await runPlays({ ...request, safeguards: this.safeguards }, scopes, plays);
    if (exitCode === 0 && !job.check) this.exports = this.exported(scopes, run.rules.exports);
    return exitCode === 0;
  }

  private exported(scopes: Scopes, names: readonly string[]): Encoded {
    const values: RawDict = new Map();
    for (const name of names) {
      const raw = [this.job.host, 'localhost']
        .map((host) => scopes.state(host).set.values.get(name))
        .find((each) => each !== undefined);
      if (raw instanceof Secret) this.recorder.warn(`'${name}' is not exported, since it comes from a secret`);
      else if (raw !== undefined && !(raw instanceof Withheld)) values.set(name, raw);
    }
    return encode(values);
  }

  /** Tells drift from intended change, and flags what changes in every run. */
  private markChanges(): void {
    const streaks: Record<string, number> = {};
    for (const { id, report } of this.recorder.tasks) {
      if (report.status !== 'changed' || report.handler) continue;
      streaks[id] = Math.min((this.history.streaks?.[id] ?? 0) + 1, FLAPPING_RUNS);
      if (streaks[id] === FLAPPING_RUNS && !this.job.check) report.flapping = true;
      if (this.repairing && !this.safeguards?.routine.has(id)) report.drift = true;
    }
    if (this.job.check) return;
    updateHistory((history) => {
      history.streaks = streaks;
    });
  }
}
