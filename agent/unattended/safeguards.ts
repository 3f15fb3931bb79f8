import type { Outcome } from '#shared/events/events.ts';
import { builtinName } from '#shared/playbook/model.ts';
import type { Dict } from '#shared/values/value.ts';
import { updateHistory } from '../daemon/history.ts';
import type { Placement, Safeguards, Touch, Undertaking } from '../executor/stage.ts';
import type { ChangeObserver } from '../module/invocation.ts';
import { HeldTasks } from './held.ts';
import { Journal } from './journal.ts';
import { type Lease, takeLease } from './lease.ts';
import { ManagedPaths } from './managed.ts';
import { Notifications } from './notifications.ts';
import { Probes } from './probes.ts';
import { Reboots } from './reboot.ts';
import { SecretPaths } from './secret-paths.ts';
import type { Setting } from './setting.ts';
import { Undo } from './undo.ts';

/** Joins the protections of an unattended run to the executor. */
export class Unattended implements Safeguards {
  private readonly setting: Setting;
  /** The ids of tasks whose changes say nothing about the host. */
  readonly routine: Set<string> = new Set();
  private readonly journal: Journal;
  private readonly undo: Undo | undefined;
  private readonly notifications: Notifications;
  private readonly held: HeldTasks;
  private readonly reboots: Reboots;
  private readonly managed: ManagedPaths;
  private readonly secretPaths: SecretPaths;
  private readonly probes: Probes;
  private readonly playsRun = new Set<string>();
  private touched: string[] = [];
  private serial: Promise<Lease> | undefined;
  private throttle: Promise<Lease> | undefined;
  private releasing: Promise<unknown> = Promise.resolve();
  private rebooting = false;

  constructor(
    setting: Setting,
    /** Whether what is written to run once has done so. */
    settled: boolean,
  ) {
    this.setting = setting;
    const { job, content, history, environment } = setting;
    this.journal = new Journal(job.check);
    this.undo = content.run.rules.restore && !job.check ? new Undo(environment) : undefined;
    this.notifications = new Notifications(setting, this.journal, this.undo);
    this.held = new HeldTasks(setting, this.journal, settled);
    this.secretPaths = new SecretPaths(history.secretPaths);
    this.reboots = new Reboots(setting);
    this.probes = new Probes(setting);
    this.managed = new ManagedPaths(history.untidy && !job.check ? Date.now() : undefined);
  }

  get restored(): string[] {
    return this.notifications.restored;
  }

  /** Hears of every task that is reached, actions too. */
  reached({ task, module }: Placement): void {
    this.held.runTime.note(task, module);
  }

  hold(undertaking: Undertaking): string | Dict | undefined {
    const { job } = this.setting;
    const reboots = builtinName(undertaking.module) === 'reboot';
    if (this.held.alwaysChanges(undertaking) || reboots) this.routine.add(undertaking.label.id);
    const reason = this.held.reason(undertaking);
    if (reason !== undefined) return reason;
    if (reboots) {
      this.rebooting = true;
      const answer = this.reboots.answer({ ...undertaking, check: undertaking.check || job.check });
      this.rebooting = false;
      return answer;
    }
    this.probes.beforeTask(undertaking);
    return undefined;
  }

  excuseWithheld(): string | undefined {
    const withheld = this.setting.job.plan?.withholds ? 'It depends on a secret that only a publish sends' : undefined;
    return this.probes.excuse() ?? withheld;
  }

  observe(undertaking: Undertaking): ChangeObserver {
    const content = undertaking.module !== 'ansible.builtin.file';
    return {
      before: async (change) => {
        this.probes.beforeChange(undertaking);
        await this.takeTurn(undertaking);
        await this.notifications.before(undertaking, change);
        this.held.beforeChange();
      },
      after: async (change) => {
        this.notifications.after(change);
        this.managed.changed(change.path);
      },
      manages: (path) => {
        this.managed.add(path, content);
        this.touched.push(path);
      },
    };
  }

  touchedSecret(touch: Touch): boolean {
    return this.secretPaths.note(touch);
  }

  finished(playIndex: number, outcome: Outcome, notified: readonly string[]): readonly string[] {
    if (outcome.status !== 'failed') for (const path of this.touched) this.undo?.settled(path);
    this.touched = [];
    this.release(this.throttle);
    this.throttle = undefined;
    this.playsRun.add(this.setting.playKeys[playIndex] ?? '');
    this.held.finished(outcome);
    return this.notifications.finished(playIndex, outcome, notified);
  }

  owed(playIndex: number): readonly string[] {
    return this.notifications.owed(playIndex);
  }

  handled(playIndex: number, topic: string): void {
    this.notifications.handled(playIndex, topic);
  }

  restore(playIndex: number, topics: readonly string[]): Promise<readonly string[]> {
    this.managed.changed(undefined);
    return this.notifications.restore(playIndex, topics);
  }

  async playEnded(): Promise<void> {
    // A host that is about to go down keeps its turn until the lease lapses.
    if (!this.rebooting) this.release(this.serial);
    this.serial = undefined;
    await this.releasing;
  }

  runEnded(converged: boolean): void {
    const { job } = this.setting;
    if (job.plan) return;
    this.managed.save(converged);
    updateHistory((history) => {
      history.secretPaths = this.secretPaths.all;
      history.probes = [...new Set([...(converged ? [] : (history.probes ?? [])), ...this.probes.reached])].slice(
        -10_000,
      );
    });
    if (!converged || job.check) return;
    this.notifications.dropStrays(this.playsRun);
    this.journal.setStirred({});
    this.reboots.converged();
  }

  private release(lease: Promise<Lease> | undefined): void {
    if (lease) this.releasing = this.releasing.then(async () => (await lease).release()).catch(() => {});
  }

  /** A task that only looks, by its `changed_when: false`, makes no change that hosts must take turns at. */
  private async takeTurn({ serial, throttle, playIndex, label, task }: Undertaking): Promise<void> {
    const { job, environment, playKeys } = this.setting;
    if ((serial === undefined && throttle <= 0) || job.check || task.keywords.get('changed_when') === false) return;
    const take = (name: string, slots: number): Promise<Lease> =>
      this.releasing.then(() => takeLease({ name: name.slice(0, 500), slots }, { ...environment, ...job.proxies }));
    if (serial !== undefined) this.serial ??= take(`serial ${playKeys[playIndex]}`, serial);
    await this.serial;
    if (throttle > 0) this.throttle ??= take(`throttle ${label.id}`, throttle);
    await this.throttle;
  }
}
