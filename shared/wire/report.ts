import * as z from 'zod';
import { Count, DataDict, Id, Pause, Time } from './fields.ts';

const Tally = Count.max(2 ** 31 - 1);
const Names = z.array(z.string());

export const ReportedRecap = z.object({
  ok: Tally,
  changed: Tally,
  unreachable: Tally,
  failed: Tally,
  skipped: Tally,
  rescued: Tally,
  ignored: Tally,
});

export const TASK_STATUSES = ['ok', 'changed', 'skipped', 'failed', 'unreachable', 'held'] as const;

/** One task's result, already redacted. Leave out what does not apply: an unchanged run is then stored in a few bytes. */
export const TaskReport = z.object({
  name: z.string(),
  action: z.string(),
  play: z.string(),
  /** Relative to the project. */
  file: z.string().optional(),
  line: Count.optional(),
  handler: z.boolean().optional(),
  bridged: z.boolean().optional(),
  status: z.enum(TASK_STATUSES),
  milliseconds: z.number().nonnegative(),
  /** A unified diff. */
  diff: z.string().optional(),
  error: z.string().optional(),
  /** What a failed command printed, or what debug showed. */
  output: z.string().optional(),
  ignored: z.boolean().optional(),
  /** Why it was held, why it has no diff, or why a plan could not predict it. */
  note: z.string().optional(),
  /** The change put back what something else had altered. */
  drift: z.boolean().optional(),
  /** It has changed three runs in a row. */
  flapping: z.boolean().optional(),
  /** In a plan: it was not run, or check mode cannot tell what it would do. */
  unpredicted: z.boolean().optional(),
});
export type TaskReport = z.infer<typeof TaskReport>;

const Result = z.object({
  /** `waiting` is for a peer that has not reported, and is no failure. */
  outcome: z.enum(['converged', 'failed', 'waiting']),
  recap: ReportedRecap,
  tasks: z.array(TaskReport),
  /** A failure outside any task, such as a timeout or a playbook that did not load. */
  error: z.string().optional(),
  waitingFor: Names.default([]),
  warnings: Names.default([]),
});

export const Trigger = z.enum(['schedule', 'revision', 'peers', 'converge', 'drift', 'boot', 'manual', 'retry']);
export type Trigger = z.infer<typeof Trigger>;

/** The first report of new content goes over a new connection: a roll-out takes it as proof that the host can still connect. */
export const Report = Result.extend({
  /** Random, and the same each time that this report is sent. */
  id: Id,
  /** Of the manifest that ran. */
  sequence: Count,
  revision: Id,
  trigger: Trigger,
  /** The `towline converge` that this run answers. */
  converge: Id.optional(),
  /** Audit mode: changes were only predicted. */
  check: z.boolean().default(false),
  /** By the host's clock. */
  startedAt: Time,
  milliseconds: z
    .number()
    .nonnegative()
    .max(2 ** 31 - 1),
  /** Files that were put back after a handler failed. */
  restored: Names.default([]),
  pendingHandlers: Names.default([]),
  /** The values that towline.yml exports. Left out, the last ones stand. */
  exports: DataDict.optional(),
});
export type Report = z.infer<typeof Report>;

/** A full set, keyed as in `ansible_facts`: no `ansible_` prefix, but for `ansible_local`. */
export const FactsReport = z.object({ facts: DataDict });

/** Sent a few times a second at most, during a run for new content or a `converge`, until it is not wanted. */
export const Progress = z.object({ run: Id, task: z.string().max(1000), done: Tally, changed: Tally, failed: Tally });
export type Progress = z.infer<typeof Progress>;

export const PlanResult = Result.extend({ plan: Id });
export type PlanResult = z.infer<typeof PlanResult>;

export const LocalPause = z.object({ pause: Pause.nullable() });

/** For `serial` and `throttle`. Hosts that give one name share `slots` between them. */
export const LeaseRequest = z.object({ name: z.string().min(1).max(500), slots: Tally.min(1) });
export type LeaseRequest = z.infer<typeof LeaseRequest>;

/** If it is not granted, ask again in a second or so. */
export const LeaseAnswer = z.object({ granted: z.boolean(), holders: Names });
export type LeaseAnswer = z.infer<typeof LeaseAnswer>;
