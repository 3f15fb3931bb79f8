import * as z from 'zod';
import { Count, Hash } from './fields.ts';

/** `script` is open to all. The others take an agent's credential, or a join string's secret. */
export const INSTALL_ROUTES = {
  /** GET gives the shell script that the one-line install runs. */
  script: '/install',
  /** GET `files/HASH`. */
  files: '/install/files',
  /** GET with `platform`, such as `linux-x64`. Gives a Release, signed as an `upgrade`. */
  release: '/agent/v1/release',
} as const;

export const ReleaseFile = z.object({
  path: z.string().regex(/^([\w-]+\/)*[\w-][\w.-]*$/),
  hash: Hash,
  size: Count,
  executable: z.boolean(),
});
export type ReleaseFile = z.infer<typeof ReleaseFile>;

/** The agent as a server hands it out. If the server has no Node for the platform, `node` is not among the files. */
export const Release = z.object({
  version: z.string().regex(/^[\w.+-]+$/),
  platform: z.string(),
  files: z.array(ReleaseFile),
});
export type Release = z.infer<typeof Release>;
