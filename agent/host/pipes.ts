import { spawnSync } from 'node:child_process';
import { closeSync, constants, existsSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { O_PATH } from './links.ts';

/*
 * Node gives a child sockets where other programs give pipes, and on a socket `echo >/dev/stderr` fails. Node cannot
 * make a pipe, so named ones are made, unlinked, and used again whenever their last writer has gone.
 */

interface Pipe {
  readonly reader: Socket;
  /** For the child. The caller closes it. */
  readonly writer: number;
}

const spare: number[] = [];

function restock(): void {
  if (!existsSync('/proc/self/fd')) return;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'towline-'));
    const paths = ['1', '2', '3', '4'].map((name) => `${folder}/${name}`);
    spawnSync('mkfifo', ['-m', '600', ...paths], { stdio: 'ignore', env: { PATH: '/usr/bin:/bin' } });
    spare.push(...paths.map((path) => openSync(path, O_PATH)));
  } catch {
    // A full disk must not stop the very command that would free it. Sockets serve nearly every program.
  } finally {
    if (folder) rmSync(folder, { recursive: true });
  }
}

export function openPipe(): Pipe | undefined {
  if (spare.length === 0) restock();
  const fifo = spare.pop();
  if (fifo === undefined) return undefined;
  const fd = openSync(`/proc/self/fd/${fifo}`, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(`/proc/self/fd/${fifo}`, constants.O_WRONLY);
  const reader = new Socket({ fd, readable: true, writable: false });
  reader.once('close', () => (reader.readableEnded ? spare.push(fifo) : closeSync(fifo)));
  return { reader, writer };
}
