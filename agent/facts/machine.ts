import { type ExecFileOptions, execFile, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { quote } from '#shared/python/shlex.ts';
import type { Plain, PlainRecord } from '#shared/values/plain.ts';

const SYSTEM_FOLDERS = ['/sbin', '/usr/sbin', '/usr/local/sbin'];

export type Argv = readonly [program: string, ...args: string[]];

export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Where facts are read. /proc and /sys refuse reads in many ways, and each only means that there is no such fact. */
export class Machine {
  readonly environment: Readonly<Record<string, string>>;
  readonly timeoutSeconds: number;
  private readonly outputs = new Map<string, string | undefined>();

  constructor(environment: Readonly<Record<string, string>>, timeoutSeconds: number = 10) {
    this.environment = environment;
    this.timeoutSeconds = timeoutSeconds;
  }

  exists(path: string): boolean {
    return existsSync(path);
  }

  /** A file's text without the white space around it. Nothing if it is empty. */
  text(path: string): string | undefined {
    if (!this.exists(path)) return undefined;
    return orNothing(() => readFileSync(path, 'utf8').trim()) || undefined;
  }

  lines(path: string): string[] {
    return this.text(path)?.split(/\r?\n/) ?? [];
  }

  list(path: string): string[] {
    return orNothing(() => readdirSync(path).sort()) ?? [];
  }

  link(path: string): string | undefined {
    return orNothing(() => readlinkSync(path));
  }

  which(program: string): string | undefined {
    if (program.startsWith('/')) return program;
    const folders = [...(this.environment.PATH ?? '').split(':').filter(Boolean), ...SYSTEM_FOLDERS];
    return folders.map((folder) => `${folder}/${program}`).find((path) => this.exists(path));
  }

  /** A program's output, which is asked for only once. Nothing if it is not installed or fails. */
  output(program: string, ...args: string[]): string | undefined {
    const key = [program, ...args].join('\0');
    return this.outputs.getOrInsertComputed(key, () => this.run(program, args));
  }

  /**
   * Gets several outputs through one shell, since for Node to start a process costs more than these programs do. If the
   * shell fails or runs out of time, each is run alone when it is asked for.
   */
  async readAhead(commands: readonly Argv[]): Promise<void> {
    const unread = [...new Map(commands.map((argv) => [argv.join('\0'), argv]))].flatMap(
      ([key, [program, ...args]]) => {
        const path = this.outputs.has(key) ? undefined : this.which(program);
        return path === undefined ? [] : [{ key, line: [path, ...args].map(quote).join(' ') }];
      },
    );
    if (unread.length < 2) return;
    const script = unread.map(({ line }) => `${line}; printf '\\0%s\\0' $?`).join('\n');
    const parts = await new Promise<string[]>((resolve) =>
      execFile('/bin/sh', ['-c', script], this.runOptions(), (_, stdout) => resolve(stdout.split('\0'))),
    );
    if (parts.length !== 2 * unread.length + 1) return;
    for (const [index, { key }] of unread.entries())
      this.outputs.set(key, parts[2 * index + 1] === '0' ? parts[2 * index] : undefined);
  }

  private run(program: string, args: readonly string[]): string | undefined {
    const path = this.which(program);
    if (path === undefined) return undefined;
    const { status, stdout } = spawnSync(path, args, { ...this.runOptions(), stdio: ['ignore', 'pipe', 'ignore'] });
    return status === 0 ? stdout : undefined;
  }

  private runOptions(): ExecFileOptions & { encoding: 'utf8' } {
    return {
      encoding: 'utf8',
      env: { ...this.environment, LC_ALL: 'C' },
      timeout: this.timeoutSeconds * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: 1 << 26,
    };
  }
}

/** Facts that are read together. */
export interface FactGroup {
  /** The `gather_subset` that it belongs to. */
  readonly subset: string;
  /** Every fact that `read` may give. */
  readonly names: readonly string[];
  /** It gives them all on every host. */
  readonly certain?: boolean;
  /** Quick programs whose output `read` asks for. Naming them here only saves time. */
  commands?(machine: Machine): readonly Argv[];
  /** `gatheredAt` is when the facts were asked for, in milliseconds since the epoch. */
  read(machine: Machine, gatheredAt: number): PlainRecord;
}

/** A group of one fact, which every host has. */
export function fact(
  name: string,
  read: (machine: Machine, gatheredAt: number) => NonNullable<Plain>,
  subset = name,
): FactGroup {
  return {
    subset,
    names: [name],
    certain: true,
    read: (machine, gatheredAt) => ({ [name]: read(machine, gatheredAt) }),
  };
}
