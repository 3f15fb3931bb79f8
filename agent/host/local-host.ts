import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { sweepAfter } from '#shared/garbage.ts';
import { fail } from '../module/module.ts';
import type { Command, CommandResult, Host, Request, Response } from './host.ts';
import { followLinks, isMissing, lstat, openChecked } from './links.ts';
import type { Surroundings } from './processes.ts';
import type { Readings } from './readings.ts';

const PIECE = 1 << 20;
const MOST_IN_MEMORY = 256 << 20;
const SBIN = ['/sbin', '/usr/sbin', '/usr/local/sbin'];

const compared = Buffer.allocUnsafe(1 << 17);

let umask: number | undefined;

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Without O_NONBLOCK, a named pipe put where a file belongs would hang the run. */
function openToRead(path: string): number {
  return openChecked(path, constants.O_RDONLY | constants.O_NONBLOCK, 'read');
}

/** This machine, for the length of one task. */
export class LocalHost implements Host {
  readonly env: Readonly<Record<string, string>>;
  readonly readings: Readings;
  readonly manages: (path: string) => void;
  readonly signal: AbortSignal | undefined;
  private folders: Map<string, string> | undefined;
  private staged = 0;

  constructor(
    env: Readonly<Record<string, string>>,
    readings: Readings,
    manages: (path: string) => void,
    signal?: AbortSignal,
  ) {
    this.env = env;
    this.readings = readings;
    this.manages = manages;
    this.signal = signal;
  }

  get uid(): number {
    return process.getuid?.() ?? 0;
  }

  get umask(): number {
    umask ??= process.umask();
    return umask;
  }

  exists(path: string): boolean {
    return existsSync(path);
  }

  stat(path: string): Stats | undefined {
    return unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
  }

  lstat(path: string): Stats | undefined {
    return lstat(path);
  }

  read(path: string): Buffer | undefined {
    const fd = unlessMissing(() => openToRead(path));
    if (fd === undefined) return undefined;
    try {
      const stats = fstatSync(fd);
      if (stats.isDirectory()) fail(`${path} is a directory`);
      if (stats.size > MOST_IN_MEMORY)
        fail(`${path} is over ${MOST_IN_MEMORY >> 20} MiB, the limit for reading a file whole`);
      if (!stats.isFile() && path !== '/dev/null' && this.realPath(path) !== '/dev/null')
        fail(`${path} is not a regular file`);
      return readFileSync(fd);
    } finally {
      closeSync(fd);
    }
  }

  readText(path: string): string | undefined {
    return this.read(path)?.toString();
  }

  readLink(path: string): string | undefined {
    return lstat(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;
  }

  realPath(path: string, { anyLink = false }: { readonly anyLink?: boolean } = {}): string {
    return followLinks(path, anyLink ? 'show' : 'change');
  }

  can(path: string, access: number): boolean {
    try {
      accessSync(path, access);
      return true;
    } catch {
      return false;
    }
  }

  list(path: string): string[] {
    return unlessMissing(() => readdirSync(path))?.sort() ?? [];
  }

  *chunks(path: string): Iterable<Buffer> {
    const fd = openToRead(path);
    try {
      for (let left = fstatSync(fd).size; ;) {
        // A file may be longer than it says: it is in /proc, or still growing.
        const piece = Buffer.allocUnsafe(left > 0 ? Math.min(left, PIECE) : 2048);
        const count = readSync(fd, piece, 0, piece.length, null);
        if (count === 0) return;
        left -= count;
        if (count === PIECE) sweepAfter(count);
        yield piece.subarray(0, count);
      }
    } finally {
      closeSync(fd);
    }
  }

  /** The links on the way are not checked, since the answer gives away no content and a change checks them. */
  holds(path: string, pieces: Iterable<Buffer>): boolean {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      for (const piece of pieces) {
        for (let done = 0, count = 0; done < piece.length; done += count) {
          count = readSync(fd, compared, 0, Math.min(compared.length, piece.length - done), null);
          if (count === 0 || piece.compare(compared, 0, count, done, done + count) !== 0) return false;
        }
      }
      return readSync(fd, compared, 0, 1, null) === 0;
    } finally {
      closeSync(fd);
    }
  }

  digest(path: string, algorithm: string): string {
    const hash = createHash(algorithm);
    for (const piece of this.chunks(path)) hash.update(piece);
    return hash.digest('hex');
  }

  which(program: string): string | undefined {
    const folders = [...(this.env.PATH ?? '/usr/bin:/bin').split(':').filter(Boolean), ...SBIN];
    const candidates = program.includes('/') ? [program] : folders.map((folder) => join(folder, program));
    return candidates.find((path) => existsSync(path) && this.can(path, constants.X_OK) && statSync(path).isFile());
  }

  async query(command: Command, how: Pick<Surroundings, 'opaque' | 'files'> = {}): Promise<CommandResult> {
    const { execute } = await import('./processes.ts');
    return execute(command, { env: this.env, signal: this.signal, ...how });
  }

  queryLater(argv: readonly string[], path: string): () => readonly string[] {
    return this.readings.postponed.add(argv, path, this.env);
  }

  async fetch(request: Request): Promise<Response> {
    return (await import('./http.ts')).send(request, this);
  }

  /** /tmp is often in memory, and a download or an unpacked archive may be large. */
  scratch(
    parent: string = process.env.TMPDIR || !this.can('/var/tmp', constants.W_OK) ? tmpdir() : '/var/tmp',
  ): string {
    this.folders ??= new Map();
    return this.folders.getOrInsertComputed(parent, () => mkdtempSync(join(parent, 'towline-')));
  }

  stageFolder(): string {
    const folder = join(this.scratch(), `staged-${++this.staged}`);
    mkdirSync(folder);
    return folder;
  }

  stage(content: string | Buffer, name = 'staged'): string {
    const path = join(this.stageFolder(), basename(name));
    writeFileSync(path, content, { mode: 0o700 });
    return path;
  }

  cached<T>(key: string, paths: readonly string[], read: () => T): T {
    return this.readings.get(key, paths, read);
  }

  /** Ends the task. */
  close(): void {
    if (!this.folders) return;
    for (const folder of this.folders.values()) {
      try {
        rmSync(folder, { recursive: true, force: true });
      } catch {
        // An unpacked archive may hold folders that even their owner cannot write.
        spawnSync('chmod', ['-R', 'u+rwX', folder]);
        rmSync(folder, { recursive: true, force: true });
      }
    }
  }
}
