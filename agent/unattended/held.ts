import type { Outcome } from '#shared/events/events.ts';
import type { Task } from '#shared/playbook/model.ts';
import { isUnguardedCommand, type OnceForm, onceForm, RunTimeNames } from '#shared/playbook/once.ts';
import { isListed } from '#shared/scope/placement.ts';
import type { Undertaking } from '../executor/stage.ts';
import type { Journal } from './journal.ts';
import type { Setting } from './setting.ts';

const WHY: Readonly<Record<OnceForm, string>> = {
  command: "This command has no 'creates', 'changed_when' or the like",
  restart: 'A restart outside a handler',
  import: 'A database import',
  reset: 'A firewall reset',
  reboot: 'A reboot with no condition',
};

/** Keeps the timer from repeating what was written to run once. */
export class HeldTasks {
  private readonly setting: Setting;
  private readonly journal: Journal;
  /** Whether this revision has had its one run. */
  private readonly settled: boolean;
  readonly runTime: RunTimeNames;
  /** The run-once tasks that this run has passed. A change that comes after them is no reason for them to run. */
  private readonly passed = new Set<string>();
  /** The scopes of the task under way, if a change that it makes is news. */
  private scopes: string[] = [];
  private before: Journal['stirred'] | undefined;
  private following = false;

  constructor(setting: Setting, journal: Journal, settled: boolean) {
    this.setting = setting;
    this.journal = journal;
    this.settled = settled;
    this.runTime = new RunTimeNames((task, name) => setting.scopes.ladder(task, setting.job.host).get(name));
  }

  /** The play, then the role if there is one. */
  private scopesOf(playIndex: number, { role }: Task): string[] {
    const play = this.setting.playKeys[playIndex];
    return [`${play}\n`, ...(role ? [`${play}\n${role.name}`] : [])];
  }

  /** Whether the task's form makes it say `changed` even on a host that is right. */
  alwaysChanges({ task, module, args }: Undertaking): boolean {
    const touches =
      module === 'ansible.builtin.file' &&
      args.get('state') === 'touch' &&
      args.get('modification_time') !== 'preserve';
    const refreshes = module === 'ansible.builtin.apt' && [...args.keys()].every((key) => /cache/.test(String(key)));
    const byForm =
      touches || refreshes || isUnguardedCommand(task, module, args) || onceForm(task, module, args) !== undefined;
    return byForm && !task.handler && !this.runTime.hasRunTimeWhen(task);
  }

  /** Why the task must not run now, if it must not. */
  reason(undertaking: Undertaking): string | undefined {
    const { task, module, args, label, playIndex } = undertaking;
    const scopes = this.scopesOf(playIndex, task);
    this.scopes = this.settled && !this.alwaysChanges(undertaking) ? scopes : [];
    const form = onceForm(task, module, args);
    if (!this.settled || !form || this.runTime.hasRunTimeWhen(task)) return undefined;
    if (isListed(this.setting.content.run.rules.repeat, task, this.setting.root)) return undefined;
    this.passed.add(label.id);
    const followed = this.journal.stirred[scopes.at(-1) ?? ''];
    this.following =
      (form === 'command' || form === 'restart') && followed !== undefined && !followed.includes(label.id);
    if (this.following) return undefined;
    return `${WHY[form]}, so it runs once for each revision. To run it at every tick, name it under 'repeat' in towline.yml`;
  }

  /** Journalled before the change, so that the restart that should follow it is not lost with the run. */
  beforeChange(): void {
    if (this.scopes.length === 0) return;
    this.before ??= this.journal.stirred;
    this.journal.setStirred({
      ...this.journal.stirred,
      ...Object.fromEntries(this.scopes.map((scope) => [scope, [...this.passed]])),
    });
  }

  finished({ status, task, ignored }: Outcome): void {
    if (status === 'changed') this.beforeChange();
    else if (this.before && (status !== 'failed' || ignored)) this.journal.setStirred(this.before);
    if (this.following && (status !== 'failed' || ignored)) {
      const entries = Object.entries(this.journal.stirred).map(([scope, done]) => [scope, [...done, task.id]]);
      this.journal.setStirred(Object.fromEntries(entries));
    }
    this.scopes = [];
    this.before = undefined;
    this.following = false;
  }
}
