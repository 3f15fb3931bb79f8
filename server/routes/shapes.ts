import * as z from 'zod';
import { Mode } from '#shared/wire/manifest.ts';
import { ReportedRecap, TaskReport, Trigger } from '#shared/wire/report.ts';

const Moment = z.iso.datetime();
const Names = z.array(z.string());

/** Times in the API are ISO 8601, in UTC. */
export function moment(time: number): string;
export function moment(time: number | null): string | null;
export function moment(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

export const RUN_STATUSES = ['converged', 'changed', 'drifted', 'failed', 'waiting'] as const;
export const HOST_STATUSES = [
  ...RUN_STATUSES,
  'paused',
  'silent',
  'pending',
  'unmatched',
  'never-seen',
  'revoked',
] as const;
export type HostStatus = (typeof HOST_STATUSES)[number];

export const HOST_FLAGS = ['cloned', 'flapping', 'restored', 'held', 'outdated', 'ahead'] as const;

export const HostSummary = z.object({
  host: z.string(),
  status: z.enum(HOST_STATUSES),
  revision: z.string().nullable().describe('That of its last run.'),
  last_seen: Moment.nullable(),
  recap: ReportedRecap.nullable(),
  applied_revision: z.string().nullable().describe('The last that it converged on.'),
  target_revision: z.string().nullable().describe('The one that it is to run.'),
  overrides: Names.describe('The flags of publish that are in force.'),
  groups: Names.readonly(),
  mode: Mode.nullable(),
  flags: z.array(z.enum(HOST_FLAGS)),
  last_run: z.object({ id: z.int(), at: Moment }).nullable(),
  failure: z.object({ task: z.string().nullable(), message: z.string(), signature: z.string() }).nullable(),
  waiting_for: Names.readonly(),
  pending_handlers: Names.readonly(),
  pause: z.object({ by: z.string(), reason: z.string(), until: Moment.nullable(), local: z.boolean() }).nullable(),
  running: z.object({ task: z.string(), done: z.int() }).nullable(),
  agent_version: z.string().nullable(),
});
export type HostSummary = z.infer<typeof HostSummary>;

export const RunSummary = z.object({
  id: z.int(),
  host: z.string(),
  status: z.enum(RUN_STATUSES),
  revision: z.string(),
  trigger: Trigger,
  check: z.boolean(),
  started_at: Moment,
  milliseconds: z.number(),
  recap: ReportedRecap,
});
export type RunSummary = z.infer<typeof RunSummary>;

export const RunDetail = RunSummary.extend({
  tasks: z.array(TaskReport),
  error: z.string().nullable(),
  waiting_for: Names,
  warnings: Names,
  restored: Names,
  pending_handlers: Names,
});
export type RunDetail = z.infer<typeof RunDetail>;

export const HostFacts = z.object({ host: z.string(), facts: z.record(z.string(), z.unknown()) });
export type HostFacts = z.infer<typeof HostFacts>;

export const RolloutView = z.object({
  id: z.int(),
  revision: z.string().nullable(),
  kind: z.enum(['publish', 'rollback']),
  state: z.enum(['rolling', 'halted', 'complete', 'superseded', 'refused']),
  reason: z.string().nullable(),
  by: z.string(),
  source: z.string(),
  at: Moment,
  waves: Names,
  wave: z.int(),
  hosts: z.record(z.enum(['pending', 'away', 'running', 'done', 'failed', 'excused']), z.int()),
  overrides: Names,
  warnings: Names,
});
export type RolloutView = z.infer<typeof RolloutView>;

const GitView = z.object({
  url: z.string(),
  branch: z.string().nullable(),
  commit: z.string(),
  error: z.string().nullable(),
});

export const Overview = z.object({
  url: z.string(),
  version: z.string(),
  counts: z.record(z.enum(HOST_STATUSES), z.int()),
  rollout: RolloutView.nullable(),
  refused: RolloutView.nullable().describe('The last publish, if it was refused.'),
  git: GitView.nullable(),
});
export type Overview = z.infer<typeof Overview>;

export const PlanEntry = z.object({
  kind: z.enum(['change', 'handler', 'failure', 'secret', 'unpredicted', 'unasked', 'unchanged']),
  name: z.string().describe('A task, a secret, or why the hosts have no prediction.'),
  at: z.string().nullable(),
  detail: z.string().nullable(),
  hosts: Names,
});
export type PlanEntry = z.infer<typeof PlanEntry>;

export const PlanView = z.object({
  id: z.string(),
  revision: z.string(),
  finished: z.boolean(),
  asked: z.int(),
  answered: z.int(),
  warnings: Names,
  entries: z.array(PlanEntry),
});
export type PlanView = z.infer<typeof PlanView>;

export const AuditEntry = z.object({
  id: z.int(),
  at: Moment,
  actor: z.string(),
  action: z.string(),
  subject: z.string(),
  detail: z.string(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const Steered = z.object({ hosts: Names });
export type Steered = z.infer<typeof Steered>;

export const Watched = z.object({
  finished: z.array(HostSummary).describe('The hosts that have reported.'),
  running: z.array(HostSummary),
  expected: z.int().describe('How many more will report.'),
});
export type Watched = z.infer<typeof Watched>;

export const Since = z.object({
  since: z.coerce.number().int().default(0).describe('The id of the last run that was seen.'),
});

/** `next` is the `after` that gives the following page. */
export interface Page<Item> {
  readonly items: Item[];
  readonly next: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

/** Cuts a page from a list that was fetched one item longer. */
export function toPage<Item>(items: Item[], limit: number, cursor: (item: Item) => string | number): Page<Item> {
  return { items: items.slice(0, limit), next: items.length > limit ? String(cursor(items[limit - 1] as Item)) : null };
}

const Limit = z.coerce.number().int().min(1).max(1000).default(100);

export const FilterText = z
  .string()
  .default('')
  .describe('A host pattern or filter, such as group=web and status=failed.');
export const Numbered = z.object({ id: z.coerce.number().int() });
export const ByName = z.object({ limit: Limit, after: z.string().optional() });
export const NewestFirst = z.object({ limit: Limit, after: z.coerce.number().int().optional() });
export type NewestFirst = z.infer<typeof NewestFirst>;
