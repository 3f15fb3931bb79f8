import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { TowlineError } from '#shared/source/error.ts';
import { Batches } from './batches.ts';
import type { Engine } from './engine.ts';
import { type Dialect, migrate } from './migrations.ts';
import { openPostgres } from './postgres.ts';
import { openSqlite } from './sqlite.ts';
import type { Database } from './tables.ts';

/** What replicas tell each other. Each only means "look again". */
type Signal = { kind: 'wake'; hosts: readonly string[] | 'all' } | { kind: 'rollout' } | { kind: 'keys' };

interface Write {
  work(db: Database): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Reads or writes for many hosts at once, and gives results by their keys. */
export type Job<Item, Result> = (db: Database, dialect: Dialect, items: Item[]) => Promise<ReadonlyMap<string, Result>>;

/** A transaction takes no more writes after this long, since SQLite holds the event loop meanwhile. */
const BATCH_MS = 15;
/** PostgreSQL refuses a notification of 8,000 bytes. */
const MAX_MESSAGE = 7900;

/** The database. Writes are serial across all replicas, and those that arrive together share one commit. */
export class Store extends EventEmitter<{ signal: [Signal] }> {
  private readonly engine: Engine;
  private readonly onFault: (error: unknown) => void;
  /** Names this process among the replicas. */
  readonly replica: string = randomUUID();
  /** For reading. */
  readonly db: Database;
  readonly dialect: Dialect;
  private readonly queue: Write[] = [];
  private readonly reads = new Map<unknown, Pick<Batches<never, unknown>, 'busy' | 'waiting'>>();
  private readonly writes = new Map<unknown, Pick<Batches<never, unknown>, 'busy' | 'waiting'>>();
  private draining: Promise<void> | undefined;

  private constructor(engine: Engine, onFault: (error: unknown) => void) {
    super();
    this.engine = engine;
    this.onFault = onFault;
    this.db = engine.reader;
    this.dialect = engine.dialect;
  }

  /** `location` is a PostgreSQL URL or a SQLite file. */
  static async open(location: string, onFault: (error: unknown) => void): Promise<Store> {
    const postgres = /^postgres(ql)?:\/\//.test(location);
    if (!postgres && location.includes('://')) throw new TowlineError('--database takes a postgres:// URL or a file');
    const engine = await (postgres ? openPostgres(location, onFault) : openSqlite(location));
    const store = new Store(engine, onFault);
    try {
      await migrate(engine.writer, engine.dialect);
      await engine.listen((message) => store.hear(message));
    } catch (error) {
      await engine.close();
      throw error;
    }
    return store;
  }

  /** How many writes are waiting. */
  get backlog(): number {
    let count = this.queue.length;
    for (const { waiting } of this.writes.values()) count += waiting;
    return count;
  }

  /** Resolves once the work is durable. It may be run again if another write fails, so it must touch only `db`. */
  write<T>(work: (db: Database) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.queue.push({ work, resolve, reject });
      this.draining ??= this.drain();
    });
  }

  /** Shares one round trip with other callers of the same job. It begins after this call. */
  async readTogether<Item, Result>(job: Job<Item, Result>, key: string, item: Item): Promise<Result | undefined> {
    if (this.dialect === 'sqlite') return (await job(this.db, this.dialect, [item])).get(key);
    if (!this.reads.has(job))
      this.reads.set(job, new Batches<Item, Result>((items) => job(this.db, this.dialect, items), false));
    return (this.reads.get(job) as Batches<Item, Result>).add(key, item);
  }

  /** Shares one `write` with other callers of the same job, but never with one that gives the same key. */
  writeTogether<Item, Result>(job: Job<Item, Result>, key: string, item: Item): Promise<Result | undefined> {
    if (!this.writes.has(job))
      this.writes.set(
        job,
        new Batches<Item, Result>((items) => this.write((db) => job(db, this.dialect, items)), true),
      );
    return (this.writes.get(job) as Batches<Item, Result>).add(key, item);
  }

  /** Reaches this process at once, and the other replicas soon. */
  signal(signal: Signal): void {
    if (signal.kind === 'wake' && signal.hosts.length === 0) return;
    this.emit('signal', signal);
    const whole = JSON.stringify([this.replica, signal]);
    const fits = Buffer.byteLength(whole) <= MAX_MESSAGE;
    this.engine
      .broadcast(fits ? whole : JSON.stringify([this.replica, { ...signal, hosts: 'all' }]))
      .catch(this.onFault);
  }

  async close(): Promise<void> {
    await Promise.all([...this.reads.values(), ...this.writes.values()].map(({ busy }) => busy));
    await this.draining;
    await this.engine.close();
  }

  private hear(message: string | undefined): void {
    const missed: Signal[] = [{ kind: 'keys' }, { kind: 'rollout' }, { kind: 'wake', hosts: 'all' }];
    const [sender, ...signals] = message === undefined ? ['', ...missed] : (JSON.parse(message) as [string, Signal]);
    if (sender !== this.replica) for (const signal of signals) this.emit('signal', signal);
  }

  private async drain(): Promise<void> {
    do {
      await turn();
      await this.commit();
    } while (this.queue.length > 0);
    this.draining = undefined;
  }

  private async commit(): Promise<void> {
    const done: [Write, unknown][] = [];
    let current = this.queue.shift();
    try {
      await this.engine.writer.transaction().execute(async (db) => {
        await this.engine.lock(db);
        const deadline = performance.now() + BATCH_MS;
        while (current) {
          done.push([current, await current.work(db)]);
          current = performance.now() < deadline ? this.queue.shift() : undefined;
        }
      });
      for (const [write, result] of done) write.resolve(result);
    } catch (error) {
      const undone = done.map(([write]) => write);
      // One write failed, and the others go round again; or the commit did, and all fail.
      if (current) this.queue.unshift(...undone);
      for (const write of current ? [current] : undone) write.reject(error);
    }
  }
}
