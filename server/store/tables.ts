import type { Generated, Kysely, Selectable } from 'kysely';
import type { Mode } from '#shared/wire/manifest.ts';
import type { Report, Trigger } from '#shared/wire/report.ts';

/** Times are milliseconds since 1970 and flags are 0 or 1. Each Buffer is sealed, but for a run's detail. */
export interface Tables {
  /** The data key, once for each secret that can open it. */
  key_wraps: { id: string; salt: string; wrapped: Buffer };
  settings: { name: string; value: Buffer };
  /** A blob's first chunk lies in `head`, and any others under its `upload`. */
  blobs: { id: string; size: number; head: Buffer; upload: string | null; stored_at: number };
  blob_chunks: { upload: string; position: number; bytes: Buffer; stored_at: number };
  revisions: {
    id: string;
    snapshot: Buffer;
    /** JSON: Layout. */
    layout: string;
    /** JSON: the flags of `publish` that are in force, without their values where those may be secret. */
    overrides: string;
    /** JSON: the topics of `reported` that its shares were made from, and the version that they were made at. */
    watched: string;
    fresh: number;
  };
  shares: {
    revision: string;
    host: string;
    /** Of the body. */
    digest: string;
    /** Of what a run depends on. */
    fingerprint: string;
    /** Null if no play matches the host. */
    plays: string | null;
    mode: Mode;
    /** The longest gap between scheduled runs, in seconds. */
    period: number;
    /** ShareBody. */
    body: Buffer;
  };
  passwords: { path: string; content: Buffer };
  /** Every publish and rollback. The last that was not refused is the current one. */
  rollouts: {
    id: Generated<number>;
    revision: string | null;
    kind: 'publish' | 'rollback';
    state: 'rolling' | 'halted' | 'complete' | 'superseded' | 'refused';
    /** Why it halted or was refused. */
    reason: string | null;
    actor: string;
    source: string;
    created_at: number;
    /** JSON: Wave[], and the index of the one under way. */
    waves: string;
    wave: number;
    soak: number;
    /** JSON: how many of its hosts are in each state. */
    tally: string;
    /** JSON: string[]. */
    warnings: string;
  };
  /** The hosts that the current roll-out changes. */
  rollout_hosts: {
    host: string;
    plays: string;
    /** The first wave that names it. */
    wave: number | null;
    /** `excused` proves nothing and halts nothing: it waits for a peer, or fails as it did before. */
    state: 'pending' | 'running' | 'done' | 'failed' | 'excused';
    /** Only a run of a later manifest counts. */
    after_sequence: number;
    old_failure: string | null;
    finished_at: number | null;
  };
  /** Each enrolled host, and each of the current inventory. */
  hosts: {
    name: string;
    credential: string | null;
    next_credential: string | null;
    joined_at: number | null;
    revoked_at: number | null;
    rotate_at: number | null;
    last_seen: number | null;
    /** Seconds without contact after which it is silent. */
    patience: Generated<number>;
    version: string | null;
    boot: string | null;
    previous_boot: string | null;
    cloned_at: number | null;
    /** It holds a manifest that this server, restored from a backup, does not know. */
    ahead: Generated<number>;
    /** The one that it is to run. */
    revision: string | null;
    sequence: Generated<number>;
    manifest_digest: string | null;
    /** JSON: Pause. */
    pause: string | null;
    pause_until: number | null;
    local_pause: string | null;
    /** The last `converge` that it was asked for, and the last that it answered. */
    converge: string | null;
    converged: string | null;
    plan: string | null;
    /** JSON: Progress. */
    progress: string | null;
    attempted_revision: string | null;
    applied_revision: string | null;
    last_run_at: number | null;
    /** JSON: LastRun. */
    last_run: string | null;
    facts_at: number | null;
    exports: Buffer | null;
  };
  /** `value` is an Encoded, as JSON. */
  facts: { name: string; host: string; value: string };
  /** When each thing that hosts report last changed, on one rising count. */
  reported: { topic: string; version: number };
  runs: {
    id: Generated<number>;
    host: string;
    report: string;
    revision: string;
    cause: Trigger;
    outcome: Report['outcome'];
    status: 'converged' | 'changed' | 'drifted' | 'failed' | 'waiting';
    checked: number;
    started_at: number;
    milliseconds: number;
    /** JSON: the recap's counts, in the order of RECAP_KEYS. */
    recap: string;
    outline: string;
    detail: Buffer;
  };
  /** JSON: the names and places of a run's tasks, which most runs of a revision share. */
  outlines: { id: string; tasks: string };
  /** How many runs began in each five minutes, so that a chart reads no run. */
  run_counts: { bucket: number; status: Tables['runs']['status']; count: number };
  /** What the last alert said to be wrong. */
  alerts: { kind: 'failed' | 'silent' | 'flapping' | 'halted'; subject: string };
  /** Alerts that the webhook has not taken yet. `body` is JSON. */
  alert_queue: { id: Generated<number>; body: string; created_at: number; attempts: number; next_at: number };
  leases: { name: string; holder: string; expires_at: number };
  plans: { id: string; revision: string; actor: string; created_at: number; expires_at: number; warnings: string };
  plan_hosts: {
    plan: string;
    host: string;
    /** PlanBody. */
    body: Buffer;
    /** PlanResult. */
    result: Buffer | null;
    /** Why it was not asked. */
    skipped: string | null;
  };
  invitations: {
    id: string;
    secret: string;
    /** A name, or a pattern if it is reusable. */
    host: string;
    reusable: number;
    remaining: number;
    expires_at: number;
    actor: string;
  };
  operators: {
    name: string;
    token: string;
    role: 'admin' | 'read-only';
    created_at: number;
    expires_at: number | null;
  };
  /** A `link` opens one browser session, once. */
  sessions: { secret: string; kind: 'session' | 'link'; token: string; expires_at: number };
  audit: { id: Generated<number>; at: number; actor: string; action: string; subject: string; detail: string };
}

export type Database = Kysely<Tables>;
export type Row<Name extends keyof Tables> = Selectable<Tables[Name]>;
