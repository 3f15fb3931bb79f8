import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs';
import { constants as system, tmpdir } from 'node:os';
import type { Readable } from 'node:stream';
import { Failure, fail } from '../module/module.ts';
import type { Command, CommandResult } from './host.ts';
import { openChecked } from './links.ts';
import { openPipe } from './pipes.ts';

const MOST_OUTPUT = 256 << 20;
/** A daemon that a command leaves behind keeps the pipes open. Ansible stops listening after the same time. */
const LINGER_MILLISECONDS = 1000;

export interface Surroundings {
  readonly env: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
  /** The command is not one of ours, and may open /dev/stdin or /dev/stderr. */
  readonly opaque?: boolean;
  /** Open files that the child gets as 3, 4 and so on. */
  readonly files?: readonly number[];
}

/** An unlinked file, in memory where there is room. Nothing if there is none anywhere. */
function unlinkedFile(content: string | Buffer): number | undefined {
  for (const folder of ['/dev/shm', tmpdir()]) {
    const path = `${folder}/towline-${process.pid}-${Math.random().toString(36).slice(2)}`;
    try {
      writeFileSync(path, content, { flag: 'wx', mode: 0o600 });
      return openSync(path, 'r+');
    } catch {
      // The next folder may do.
    } finally {
      if (existsSync(path)) unlinkSync(path);
    }
  }
  return undefined;
}

function openInput({ stdin }: Command, opaque: boolean | undefined): number | 'ignore' | 'pipe' {
  if (stdin === undefined) return 'ignore';
  if (typeof stdin === 'object' && 'file' in stdin) return openChecked(stdin.file, constants.O_RDONLY, 'read');
  return (opaque ? unlinkedFile(stdin) : undefined) ?? 'pipe';
}

function cannotStart({ argv, cwd }: Command, error: NodeJS.ErrnoException): Failure {
  const reasons: Record<string, string> = { ENOENT: 'No such file or directory', EACCES: 'Permission denied' };
  const culprit = cwd !== undefined && !existsSync(cwd) ? cwd : argv[0];
  const message = `Error executing command: ${reasons[error.code ?? ''] ?? error.message}: '${culprit}'`;
  return new Failure(message, { rc: Math.abs(error.errno ?? 257), stdout: '', stderr: '' });
}

function outcome(
  command: Command,
  child: ChildProcess,
  streams: readonly (Readable | null)[],
  signal: AbortSignal | undefined,
): Promise<CommandResult> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[][] = [[], []];
    let size = 0;
    let open = streams.filter(Boolean).length;
    let rc: number | undefined;
    let linger: NodeJS.Timeout | undefined;
    const end = (error?: unknown): void => {
      clearTimeout(linger);
      signal?.removeEventListener('abort', abort);
      for (const stream of streams) stream?.removeAllListeners('end').destroy();
      const [stdout = '', stderr = ''] = error ? [] : pieces.map((list) => Buffer.concat(list).toString());
      if (error) reject(error);
      else resolve({ rc: rc ?? 0, stdout, stderr });
    };
    const kill = (error: unknown): void => {
      try {
        if (child.pid) process.kill(signal ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
      end(error);
    };
    const abort = (): void => kill(signal?.reason);
    signal?.addEventListener('abort', abort);
    streams.forEach((stream, index) => {
      stream?.on('data', (piece: Buffer) => {
        pieces[index]?.push(piece);
        size += piece.length;
        if (size > MOST_OUTPUT)
          kill(new Failure(`${command.argv[0]} printed over ${MOST_OUTPUT >> 20} MiB, the limit`));
      });
      stream?.on('end', () => --open === 0 && rc !== undefined && end());
    });
    child.on('error', (error) => end(cannotStart(command, error)));
    child.on('exit', (code, killer) => {
      rc = killer ? -system.signals[killer] : (code ?? 0);
      if (open === 0) end();
      // Timers run before reads, so a last turn of the loop takes in what is already in the pipes.
      else if (streams.some((stream) => stream && !stream.destroyed)) {
        linger = setTimeout(() => setImmediate(end), LINGER_MILLISECONDS);
      }
    });
  });
}

/** Runs a program to its end. It gets the given environment and no other. */
export function execute(command: Command, around: Surroundings): Promise<CommandResult> {
  const sink = command.brief ? unlinkedFile('') : undefined;
  return sink === undefined ? start(command, around) : executeInto(sink, command, around);
}

/** With a file in their place, Node need not set up two sockets. A full disk may cut the last line short. */
async function executeInto(sink: number, command: Command, around: Surroundings): Promise<CommandResult> {
  try {
    const path = `/proc/self/fd/${sink}`;
    const { rc } = await start({ ...command, output: path }, around, 'ignore');
    const printed = readFileSync(path, 'utf8');
    return { rc, stdout: printed.slice(0, printed.lastIndexOf('\n') + 1), stderr: '' };
  } finally {
    closeSync(sink);
  }
}

function start(
  command: Command,
  { env, signal, opaque, files = [] }: Surroundings,
  errors: 'pipe' | 'ignore' = 'pipe',
): Promise<CommandResult> {
  signal?.throwIfAborted();
  const [program, ...args] = command.argv;
  if (!program) fail('no command given', { rc: 256 });
  const input = openInput(command, opaque);
  const file = command.output === undefined ? undefined : openSync(command.output, 'w', 0o600);
  const out = opaque && file === undefined ? openPipe() : undefined;
  const err = opaque ? openPipe() : undefined;
  const stdio = [input, file ?? out?.writer ?? 'pipe', err?.writer ?? errors] as const;
  const umask = command.umask === undefined ? undefined : process.umask(command.umask);
  try {
    // A group of its own lets a timeout reach the child's children, but would hide it from Ctrl-C otherwise.
    const options = { cwd: command.cwd, env: { ...env, ...command.env }, detached: signal !== undefined };
    const child = spawn(program, args, { ...options, stdio: [...stdio, ...files] });
    // A program need not read its input.
    child.stdin?.on('error', () => {}).end(command.stdin as string | Buffer);
    return outcome(command, child, [out?.reader ?? child.stdout, err?.reader ?? child.stderr], signal);
  } catch (error) {
    for (const pipe of [out, err]) pipe?.reader.destroy();
    throw cannotStart(command, error as NodeJS.ErrnoException);
  } finally {
    if (umask !== undefined) process.umask(umask);
    for (const fd of stdio) if (typeof fd === 'number') closeSync(fd);
  }
}
