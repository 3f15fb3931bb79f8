import type { RenderOptions } from '#shared/templating/setting.ts';
import { remembered } from '#shared/text/remembered.ts';
import type { Value } from '#shared/values/value.ts';
import { LocalHost } from '../host/local-host.ts';
import { Readings } from '../host/readings.ts';
import { findUser, localGroups } from '../module/accounts.ts';
import type { Become, ChangeNote, ChangeObserver, Completion, Invocation } from '../module/invocation.ts';
import { fail, type TaskContext } from '../module/module.ts';
import { askEarly } from '../modules/services/units.ts';
import type { UserProcess } from './become.ts';
import type { Site } from './converge.ts';
import { runHere } from './here.ts';
import { failureResult } from './result.ts';

/** An invocation's task and observer, with each of their errors noted, and open questions settled before any change. */
class Noted implements TaskContext, ChangeObserver {
  private readonly task: TaskContext;
  private readonly observer: ChangeObserver;
  private readonly readings: Readings;
  readonly errors: unknown[] = [];
  readonly resultUnread: boolean | undefined;

  constructor(task: TaskContext, observer: ChangeObserver, readings: Readings) {
    this.task = task;
    this.observer = observer;
    this.readings = readings;
    this.resultUnread = task.resultUnread;
  }

  private readonly note = (error: unknown): never => {
    this.errors.push(error);
    throw error;
  };

  find(folder: 'files' | 'templates', name: string): Promise<string> {
    return this.task.find(folder, name).catch(this.note);
  }

  render(path: string, options?: RenderOptions): Promise<string> {
    return this.task.render(path, options).catch(this.note);
  }

  decrypt(path: string): Promise<Buffer | undefined> {
    return this.task.decrypt(path).catch(this.note);
  }

  variable(name: string): Promise<Value | undefined> {
    return this.task.variable(name).catch(this.note);
  }

  upcoming(modules: readonly string[], parameter: string): Promise<string[]> {
    return this.task.upcoming(modules, parameter).catch(this.note);
  }

  warn(message: string): void {
    this.task.warn(message);
  }

  before(change: ChangeNote): Promise<void> {
    this.readings.postponed.settle();
    return this.observer.before(change).catch(this.note);
  }

  after(change: ChangeNote): Promise<void> {
    return this.observer.after(change).catch(this.note);
  }

  manages(path: string): void {
    this.observer.manages(path);
  }
}

/** Runs modules for one run of a playbook, each as its task's user. */
export class ModuleRunner {
  private readonly site: Site;
  private readonly processes = new Map<string, UserProcess>();
  private begun = false;

  constructor(baseEnvironment: Record<string, string>) {
    this.site = { environment: baseEnvironment, readings: new Readings() };
  }

  /** A module's failure is a result. Only `Unsupported` is thrown, and what the invocation's task or observer threw. */
  async run(invocation: Invocation, signal: AbortSignal | undefined = invocation.signal): Promise<Completion> {
    const task = new Noted(invocation.task, invocation.observer, this.site.readings);
    const { errors } = task;
    const noted = { ...invocation, task, observer: task, signal };
    let completion: Completion;
    try {
      if (!this.begun) await this.lookAhead(invocation);
      const other = invocation.become && (await this.processFor(invocation.become));
      completion = await (other ? other.run(noted, this.site.readings) : runHere(noted, this.site));
    } catch (error) {
      if (errors.length > 0) throw errors.at(-1);
      completion = { result: failureResult(error).set('changed', false), diffs: [] };
    }
    if (errors.length > 0 && completion.result.get('failed')) throw errors.at(-1);
    return completion;
  }

  /** Keeps a reading of the project until a task changes anything. */
  untilChange<T>(key: string, read: () => T): T {
    return remembered(this.site.readings.ofProject as Map<string, T>, key, read);
  }

  async close(): Promise<void> {
    await Promise.all([...this.processes.values()].map((other) => other.close()));
    this.processes.clear();
  }

  /** Once, at the run's first module. */
  private async lookAhead({ task }: Invocation): Promise<void> {
    this.begun = true;
    await askEarly(this.host(), task);
  }

  private host(): LocalHost {
    return new LocalHost(this.site.environment, this.site.readings, () => {});
  }

  /** Nothing if this process is that user already. */
  async processFor(become: Become): Promise<UserProcess | undefined> {
    const host = this.host();
    if (become.user === 'root' && host.uid === 0) return undefined;
    const user = await findUser(host, /^#?\d+$/.test(become.user) ? Number(become.user.replace('#', '')) : become.user);
    if (!user) fail(`become_user '${become.user}' does not exist on this host`);
    if (user.uid === host.uid) return undefined;
    const { UserProcess } = await import('./become.ts');
    // A process keeps the groups that it started with, so a user who has joined one since needs a new process.
    const groups = localGroups(host).filter(({ members }) => members.includes(user.name));
    const key = JSON.stringify([user, groups.map(({ gid }) => gid), become]);
    let other = this.processes.get(key);
    if (!other?.alive) {
      other = new UserProcess(become, host.uid === 0 ? user : undefined, this.site.environment);
      this.processes.set(key, other);
    }
    return other;
  }
}
