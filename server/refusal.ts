import { TowlineError } from '#shared/source/error.ts';

/** A request that is turned down with a particular HTTP status. Any other TowlineError is a 400. */
export class Refusal extends TowlineError {
  readonly status: number;

  constructor(status: number, message: string, hint?: string) {
    super(message, { hint });
    this.status = status;
  }
}
