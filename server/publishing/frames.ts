import { messageOf, TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { cut } from '#shared/text/cut.ts';

// What an Apart and its process say to each other, over one socket.

export const SOCKET = 3;

interface Fault {
  readonly message: string;
  /** Missing if it is our own bug. */
  readonly known?: Pick<TowlineError, 'at' | 'hint' | 'exitCode'>;
}

export interface Call {
  readonly name: string;
  readonly args: readonly unknown[];
}

export type Answer = { readonly result: unknown } | { readonly fault: Fault };

export type Stop = 'interrupted' | 'late' | 'deep' | 'long';

/** `alive` only shows that the work goes on. After `stopped` the process ends. */
export type FromApart = Call | Answer | 'alive' | { readonly stopped: Stop; readonly at?: Position | undefined };

/** A message may quote a template's result, and the server would store and send all of it. */
export function shortened({ message, at, hint }: TowlineError): TowlineError {
  return new TowlineError(cut(message), { at, hint: hint && cut(hint) });
}

export function faultOf(error: unknown): Answer {
  if (!(error instanceof TowlineError)) return { fault: { message: cut((error as Error)?.stack ?? messageOf(error)) } };
  const { message, at, hint } = shortened(error);
  return { fault: { message, known: { at, hint, exitCode: error.exitCode } } };
}

export function resultOf(answer: Answer): unknown {
  if ('result' in answer) return answer.result;
  const { message, known } = answer.fault;
  throw known ? Object.assign(new TowlineError(message), known) : new Error(message);
}
