import { spawn } from 'node:child_process';
import { processCommand } from '#shared/program.ts';
import { Unsupported } from '#shared/source/error.ts';
import type { LeaseRequest } from '#shared/wire/report.ts';

export interface Lease {
  release(): Promise<void>;
}

/**
 * Waits for one of the server's slots. A process of its own renews it, since a run can be too busy to, and so that the
 * worker need not load a client. If the worker dies without releasing it, it lapses.
 */
export function takeLease(request: LeaseRequest, environment: Readonly<Record<string, string>>): Promise<Lease> {
  const [program, ...args] = processCommand('lease');
  const holder = spawn(program, [...args, JSON.stringify(request)], {
    env: environment,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = new Promise<void>((resolve) => holder.on('close', () => resolve()).on('error', () => resolve()));
  holder.stdin.on('error', () => {});
  return new Promise((resolve, reject) => {
    // No play may ignore or rescue this, or it would go on to change the host out of turn.
    const refuse = (why: string): void =>
      reject(new Unsupported(`This host could not take its turn for 'serial' or 'throttle': ${why}`));
    holder.stdout.once('data', (answer: Buffer) => {
      if (String(answer) !== 'granted') return refuse(String(answer));
      resolve({
        release(): Promise<void> {
          holder.stdin.end('release');
          return ended;
        },
      });
    });
    void ended.then(() => refuse('its lease holder ended'));
  });
}
