import type { Position } from './position.ts';

interface ErrorDetails {
  readonly at?: Position | undefined;
  /** What to do about it. */
  readonly hint?: string | undefined;
}

/** A fault in the user's input or surroundings. It is shown without a stack trace; any other error is our bug. */
export class TowlineError extends Error {
  at: Position | undefined;
  hint: string | undefined;
  /** The process's exit code when this error ends a command. */
  readonly exitCode: number = 1;

  constructor(message: string, { at, hint }: ErrorDetails = {}) {
    super(message);
    this.at = at;
    this.hint = hint;
  }
}

/** A file that does not load. ansible-playbook exits with 4 for these. */
export class ParseError extends TowlineError {
  override readonly exitCode: number = 4;
}

/** Gives a position to an error that has none yet, so the innermost known place wins. */
export function placed(error: unknown, at: Position | undefined): unknown {
  if (error instanceof TowlineError) error.at ??= at;
  return error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Something that Towline cannot or may not do. `ignore_errors`, `failed_when` and `rescue` do not cover it. */
export class Unsupported extends TowlineError {}

export const TOO_LONG = 'a name or text is too long to work with';

/** Node refuses a text past 512 MiB, which a message that quotes a template's result twice can reach. */
export function isTooLong(error: unknown): boolean {
  return error instanceof RangeError && error.message === 'Invalid string length';
}

/** Node's errors from the system carry a message that a user can act on. Any other stray error is thrown again. */
export function asTowlineError(error: unknown): TowlineError {
  if (error instanceof TowlineError) return error;
  if (isTooLong(error)) return new TowlineError(TOO_LONG);
  if (error instanceof Error && 'syscall' in error) return new TowlineError(error.message);
  throw error;
}
