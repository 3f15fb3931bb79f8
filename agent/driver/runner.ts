import { LocalHost } from '../host/local-host.ts';
import { Readings } from '../host/readings.ts';
import { findUser, localGroups } from '../module/accounts.ts';
import type { Become, Completion, Invocation } from '../module/invocation.ts';
import { fail } from '../module/module.ts';
import { askEarly } from '../modules/services/units.ts';
import type { UserProcess } from './become.ts';
import type { Site } from './converge.ts';
import { runHere } from './here.ts';
import { failureResult } from './result.ts';

/** The invocation, with each error of its task or observer noted, and open questions settled before any change. */
function noting(invocation: Invocation, errors: unknown[], { readings }: Site): Invocation {
  const { task, observer } = invocation;
  const note = async <T>(call: () => Promise<T>): Promise<T> => {
    try {
      return await call();
    } catch (error) {
      errors.push(error);
      throw error;
    }
  };
  return {
    ...invocation,
    task: {
      resultUnread: task.resultUnread,
      find: (folder, name) => note(() => task.find(folder, name)),
      render: (path, options) => note(() => task.render(path, options)),
      decrypt: (path) => note(() => task.decrypt(path)),
      variable: (name) => note(() => task.variable(name)),
      upcoming: (modules, parameter) => note(() => task.upcoming(modules, parameter)),
      warn: (message) => task.warn(message),
    },
    observer: {
      before: (change) => {
        readings.postponed.settle();
        return note(() => observer.before(change));
      },
      after: (change) => note(() => observer.after(change)),
      manages: (path) => observer.manages(path),
    },
  };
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
  async run(invocation: Invocation): Promise<Completion> {
    const errors: unknown[] = [];
    const noted = noting(invocation, errors, this.site);
    let completion: Completion;
    try {
      await this.lookAhead(invocation);
      const other = invocation.become && (await this.processFor(invocation.become));
      completion = await (other ? other.run(noted, this.site.readings) : runHere(noted, this.site));
    } catch (error) {
      if (errors.length > 0) throw errors.at(-1);
      completion = { result: failureResult(error).set('changed', false), diffs: [] };
    }
    if (errors.length > 0 && completion.result.get('failed')) throw errors.at(-1);
    return completion;
  }

  async close(): Promise<void> {
    await Promise.all([...this.processes.values()].map((other) => other.close()));
    this.processes.clear();
  }

  /** Once, at the run's first module. */
  private async lookAhead({ task }: Invocation): Promise<void> {
    if (this.begun) return;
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
