import { validate } from 'node-cron';
import * as z from 'zod';
import { parseDuration } from '../text/duration.ts';
import { Mode } from '../wire/manifest.ts';

const Names = z.array(z.string().min(1));
const OneOrMore = z.union([z.string().min(1), Names.min(1)]);
const Duration = z
  .union([z.string(), z.int().nonnegative()])
  .refine((written) => parseDuration(String(written)) !== undefined, 'write a duration such as 90s, 10m, 2h or 1d');

const Ignored = z
  .string()
  .max(1000)
  .regex(/^(?!!|\/*$)/, 'write a path or a glob such as docs or **/*.pem, with no ! before it');

const Timing = z.strictObject({
  schedule: z
    .string()
    .refine(validate, "write a cron expression such as '*/5 * * * *'")
    .optional()
    .describe('When hosts run, as a cron expression.'),
  mode: Mode.optional().describe('enforce repairs, audit only reports, and on-change runs for new content alone.'),
  timeout: Duration.optional().describe('How long a run may take.'),
});

const Grant = z.strictObject({
  to: z.string().min(1).describe('The hosts that receive it, as a pattern.'),
  from: z.string().min(1).optional().describe('Whose hostvars they may read. Without it, the secrets are their own.'),
  variables: Names.default([]).describe(
    "Globs of other hosts' variables and facts, for keys that the project does not spell out.",
  ),
  secrets: Names.default([]).describe('Globs of the names of secret variables.'),
  files: Names.default([]).describe("Globs of the project's files, encrypted ones too."),
});
export type Grant = z.infer<typeof Grant>;

/** towline.yml. */
export const Settings = Timing.extend({
  playbook: OneOrMore.optional().describe('What hosts run. The default is site.yml.'),
  inventory: OneOrMore.optional().describe("The default is ansible.cfg's."),
  ignore: z.array(Ignored).default([]).describe("Globs of paths that are not published, from the project's folder."),
  groups: z
    .record(z.string(), Timing)
    .default({})
    .describe('Schedule, mode and timeout by group. The last match wins.'),
  rollout: z
    .strictObject({
      waves: z
        .array(z.union([z.string().min(1), z.int().positive()]))
        .optional()
        .describe('Each is a host pattern, a number of hosts or a percentage. All other hosts follow.'),
      soak: Duration.optional().describe('How long a finished wave must stay well before the next begins.'),
    })
    .default({}),
  restore: z.boolean().default(true).describe('Whether files are put back when their handler fails.'),
  python_modules: z
    .boolean()
    .default(false)
    .describe("Run modules that are not native through the host's ansible-core."),
  repeat: Names.default([]).describe('Tasks that are written to run once, but are to run at every tick.'),
  delegate_locally: Names.default([]).describe("Tasks with 'delegate_to: localhost' that may run on each host."),
  localhost_plays: z.enum(['each-host', 'skip']).optional().describe('For plays on localhost, among other plays.'),
  pipes: Names.default([]).describe("Commands that lookup('pipe') may run on hosts."),
  exports: Names.default([]).describe('set_fact and registered names that other hosts may read.'),
  grants: z.array(Grant).default([]).describe('What hosts receive beyond what their plays name.'),
  inputs: z
    .strictObject({
      env: Names.default([]).describe("Variables for lookup('env')."),
      files: Names.default([]).describe("Paths outside the project for lookup('file')."),
    })
    .prefault({})
    .describe('What is captured from the publishing machine.'),
});
export type Settings = z.infer<typeof Settings>;
