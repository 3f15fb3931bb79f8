import type { Dialect } from './migrations.ts';
import type { Database } from './tables.ts';

/** What differs between the two databases. */
export interface Engine {
  readonly dialect: Dialect;
  readonly reader: Database;
  readonly writer: Database;
  /** Called first in a transaction. It ends when no other replica is writing. */
  lock(transaction: Database): Promise<void>;
  /** Tells the other replicas. */
  broadcast(message: string): Promise<void>;
  /** A message of `undefined` means that some may have been missed. */
  listen(hear: (message: string | undefined) => void): Promise<void>;
  close(): Promise<void>;
}
