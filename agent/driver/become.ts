import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { processCommand } from '#shared/program.ts';
import { split } from '#shared/python/shlex.ts';
import { Unsupported } from '#shared/source/error.ts';
import type { Dict } from '#shared/values/value.ts';
import type { GatherOptions } from '../facts/gather.ts';
import type { Readings } from '../host/readings.ts';
import type { User } from '../module/accounts.ts';
import type { Become, Completion, Invocation } from '../module/invocation.ts';
import { Failure, fail } from '../module/module.ts';
import { type ExecutorCalls, orderOf, READY, type UserCalls } from './become-calls.ts';
import { Channel, portable } from './channel.ts';
import type { Site } from './converge.ts';
import { readPiece, survey } from './project-source.ts';

const PROMPT = '[towline] password:';
/** The flags of sudo and of su. */
const LOGIN = /(^|\s)(-[a-zA-Z]*i[a-zA-Z]*|-l?|--login)(\s|$)/;
/** Debian's `secure_path`. */
const SECURE_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** What sudo would give the user, so that a task sees the same under root as under anyone else. */
function environmentFor(user: User, { flags = '' }: Become, base: Site['environment']): Record<string, string> {
  const everything = /(^|\s)(-[a-zA-Z]*E|--preserve-env(\s|$))/.test(flags);
  const kept = Object.entries(base).filter(([name]) => everything || /^(LANG|LANGUAGE|LC_\w+|TERM|TZ)$/.test(name));
  const { name, home, shell } = user;
  const sudo = { SUDO_USER: 'root', SUDO_UID: '0', SUDO_GID: '0', PATH: SECURE_PATH };
  return {
    ...Object.fromEntries(kept),
    ...sudo,
    HOME: home,
    USER: name,
    LOGNAME: name,
    SHELL: shell,
    MAIL: `/var/mail/${name}`,
  };
}

function sudoCommand({ user, method, flags = '-H -S -n', password }: Become): string[] {
  if (!/^(ansible\.builtin\.)?sudo$/.test(method)) {
    throw new Unsupported(
      `become_method '${method}' works only when Towline runs as root. Use sudo, or run Towline as root.`,
    );
  }
  const words = split(flags);
  const options = password
    ? [...words.filter((word) => word !== '-n' && word !== '--non-interactive'), '-S', '-p', PROMPT]
    : words;
  return ['sudo', ...options, '-u', /^\d+$/.test(user) ? `#${user}` : user, '--', ...processCommand('become')];
}

/** The process that runs modules as one `become_user`, one task at a time. */
export class UserProcess {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly channel: Channel<UserCalls>;
  private readonly exited: Promise<void>;
  private turn: Promise<unknown>;
  private readonly started: Promise<void>;
  private invocation: Invocation | undefined;
  private found: string[] = [];
  private generation = -1;
  alive = true;

  /** With an account, we are root and the process drops to it. Without one, sudo starts it. */
  constructor(become: Become, account: User | undefined, base: Site['environment']) {
    const [program = '', ...args] = account ? processCommand('become') : sudoCommand(become);
    this.child = spawn(program, args, { cwd: '/', env: account ? environmentFor(account, become, base) : base });
    this.channel = new Channel(this.child.stdout, this.child.stdin, this.answers());
    let said = '';
    const ready = new Promise<void>((done, failed) => {
      let asked = 0;
      this.child.stderr.setEncoding('utf8').on('data', (text: string) => {
        said = (said + text).slice(-4000);
        if (said.includes(READY)) done();
        else if (said.endsWith(PROMPT) && asked++ === 0) this.child.stdin.write(`${become.password}\n`);
        else if (said.endsWith(PROMPT)) {
          failed(new Failure('Incorrect sudo password'));
          this.child.stdin.end();
        }
      });
      const ended = (why: string): void => {
        const message = /password is required/.test(why)
          ? 'Missing sudo password'
          : `The process of user ${become.user} ended: ${why}`;
        this.alive = false;
        failed(new Failure(message));
        this.channel.end(new Failure(message));
      };
      this.child.on('error', (error) => ended(error.message));
      this.child.on('close', (code, signal) => ended(said.replace(READY, '').trim() || (signal ?? `code ${code}`)));
    });
    this.exited = new Promise((done) => this.child.on('close', () => done()).on('error', () => done()));
    this.started = ready.then(() =>
      this.channel.call(
        'start',
        account && { name: account.name, uid: account.uid, gid: account.gid, login: LOGIN.test(become.flags ?? '') },
      ),
    );
    this.turn = this.started.catch(() => {});
  }

  run(invocation: Invocation, readings: Readings): Promise<Completion> {
    const done = this.turn.then(() => this.send(invocation, readings));
    this.turn = done.catch(() => {});
    return done;
  }

  async gather(options: GatherOptions): Promise<Dict> {
    await this.started;
    return this.channel.call('gather', options);
  }

  close(): Promise<void> {
    this.child.stdin.end();
    return this.exited;
  }

  private async send(invocation: Invocation, readings: Readings): Promise<Completion> {
    await this.started;
    const { signal } = invocation;
    signal?.throwIfAborted();
    const abort = (): void => this.channel.notify('abort');
    signal?.addEventListener('abort', abort);
    this.invocation = invocation;
    this.found = [];
    try {
      const order = {
        ...orderOf(invocation),

        args: portable(invocation.args) as Dict,
      };
      const options = { stale: this.generation !== readings.generation, abortable: signal !== undefined };
      const { outdated, ...completion } = await this.channel.call('run', order, options);
      if (outdated) readings.outdate();
      this.generation = readings.generation;
      return completion;
    } finally {
      this.invocation = undefined;
      signal?.removeEventListener('abort', abort);
    }
  }

  private answers(): ExecutorCalls {
    const current = (): Invocation => this.invocation ?? fail('no task is running');
    // The other process has fewer rights than this one, so it is only handed what its task has found in the project.
    const granted = (path: string): string =>
      this.found.some((root) => `${resolve(path)}/`.startsWith(`${root}/`))
        ? path
        : fail(`${path} is not a file of this task`);
    return {
      find: async (folder, name) => {
        // The folders of foreign modules are taken as they are on disk: an agent holds only the parts that it needs.
        const isPlace = Object.values(current().foreign ?? {})
          .flat()
          .includes(name);
        const path = isPlace ? name : await current().task.find(folder, name);
        this.found.push(resolve(path));
        return path;
      },
      survey: (path) => survey(granted(path)),
      read: (path, position) => readPiece(granted(path), position),
      render: (path, options) => current().task.render(granted(path), options),
      decrypt: (path) => current().task.decrypt(granted(path)),
      variable: async (name) => {
        const value = await current().task.variable(name);
        return value === undefined ? value : portable(value);
      },
      upcoming: (modules, parameter) => current().task.upcoming(modules, parameter),
      warn: (message) => current().task.warn(message),
      before: (change) => current().observer.before(change),
      after: (change) => current().observer.after(change),
      manages: (path) => current().observer.manages(path),
    };
  }
}
