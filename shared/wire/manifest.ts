import * as z from 'zod';
import { TowlineError } from '../source/error.ts';
import { Count, Hash, HostName, Id, Pause, SignedDocument, Time } from './fields.ts';
import { MAX_WAIT_SECONDS, PROTOCOL } from './protocol.ts';
import { openDocument, type Signed } from './signed.ts';

const Index = z.object({
  run: Hash,
  tree: Hash,
  catalogue: Hash,
  inventory: Hash,
  layers: z.array(Hash),
  secrets: Hash,
  peers: Hash,
});

export const Mode = z.enum(['enforce', 'audit', 'on-change']);
export type Mode = z.infer<typeof Mode>;

export const Schedule = z.object({ cron: z.string(), mode: Mode, timeoutSeconds: Count });
export type Schedule = z.infer<typeof Schedule>;

export const DEFAULT_SCHEDULE: Schedule = { cron: '*/5 * * * *', mode: 'enforce', timeoutSeconds: 3600 };

/** An unpublished project to run once in check mode. It never replaces the manifest's own content. */
export const PlanJob = z.object({
  id: Id,
  revision: Id,
  content: Index,
  /** The project would give this host new secrets, which the plan withholds. */
  withholds: z.boolean().default(false),
});
export type PlanJob = z.infer<typeof PlanJob>;

/**
 * Any change comes under a higher sequence, but for `admitted` going away.
 * Only new `content`, a new `converge` or a new `admitted` asks for a run.
 */
export const Manifest = z.object({
  protocol: z.literal(PROTOCOL),
  host: HostName,
  sequence: Count,
  /** Both are null while nothing is published for this host; `idle` then says why. */
  revision: Id.nullable(),
  content: Index.nullable(),
  idle: z.string().nullable(),
  schedule: Schedule,
  /** The server lifts it when it expires. */
  pause: Pause.nullable(),
  /** The id of the last `towline converge`. A new one asks for a run with nothing held. */
  converge: Id.nullable(),
  /** When the host's turn in a roll-out began, if that still waits for its run. After a restore, the content need not be new. */
  admitted: Time.optional(),
  plan: PlanJob.nullable(),
  /** When an operator last asked for a new credential. A new value asks again. */
  rotate: Time.nullable(),
});
export type Manifest = z.infer<typeof Manifest>;

export const ManifestQuery = z.object({
  /** Of the manifest that the agent holds. */
  sequence: z.coerce.number().pipe(Time).default(0),
  revision: Id.optional(),
  /** The serial of its Trust. */
  keys: z.coerce.number().pipe(Count).default(0),
  /** Seconds for which the server may hold the request open. */
  wait: z.coerce.number().min(0).max(MAX_WAIT_SECONDS).default(0),
});
export type ManifestQuery = z.infer<typeof ManifestQuery>;

/** The hand-overs come first: the manifest is signed with the newest key. */
export const ManifestAnswer = z.object({ manifest: SignedDocument, handOvers: z.array(SignedDocument) });
export type ManifestAnswer = z.infer<typeof ManifestAnswer>;

/** Refuses a bad signature, another host's manifest and a sequence lower than the one held. */
export function openManifest(signed: Signed, held: { host: string; sequence: number; signingKey: string }): Manifest {
  const parsed = Manifest.safeParse(openDocument('manifest', signed, held.signingKey));
  if (!parsed.success) {
    throw new TowlineError('The manifest was refused: this agent cannot read its format', {
      hint: 'Upgrade the agent.',
    });
  }
  const { host, sequence } = parsed.data;
  if (host !== held.host) throw new TowlineError(`The manifest was refused: it is for ${host}, not ${held.host}`);
  if (sequence < held.sequence) {
    throw new TowlineError(`The manifest was refused: its sequence ${sequence} is lower than ${held.sequence}`);
  }
  return parsed.data;
}
