import type { Logger } from 'pino';
import type { ProjectFiles } from '#shared/project/files.ts';
import type { Polls } from './hosts/polls.ts';
import type { Keyring } from './keys/keyring.ts';
import type { Evaluator } from './publishing/evaluator.ts';
import type { Blobs } from './store/blobs.ts';
import type { Seal } from './store/seal.ts';
import type { Store } from './store/store.ts';

/** One running server, as every function that reads or steers the fleet takes it. */
export interface Fleet {
  readonly store: Store;
  readonly seal: Seal;
  readonly blobs: Blobs;
  readonly keys: Keyring;
  readonly polls: Polls;
  readonly evaluator: Evaluator;
  readonly log: Logger;
  /** The data folder. Another replica has another. */
  readonly folder: string;
  /** This machine's files, for reading git checkouts. */
  readonly disk: ProjectFiles;
  /** Before this, no host could be heard. */
  readonly startedAt: number;
  /** Aborted when the server begins to stop. */
  readonly stopping: AbortSignal;
  /** The address that hosts are given, with no slash at its end. */
  url: string;
  /** Whether clients see a certificate from Towline's own CA, or one that their trust store must vouch for. */
  readonly tls: 'pinned' | 'system';
  /** Moves the roll-out on, and gives its free slots to the hosts that are asking this replica. */
  stepRollout(): Promise<void>;
  /** Makes shares again where what they read of other hosts has changed. */
  refreshShares(): Promise<void>;
  pollGit(): Promise<void>;
  /** Reads the stored keys again, and shows a certificate of theirs from the next handshake. */
  takeKeys(): Promise<void>;
  /** For work that no request waits for: a failure is logged, and stopping waits for the end. */
  background(work: Promise<unknown>): void;
}
