import { resolveTask } from '#agent/actions/catalogue.ts';
import { evaluate } from '#server/publishing/evaluation.ts';
import { serveJobs } from '#server/publishing/inside.ts';
import type { Job } from '#server/publishing/job.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { REHEARSALS } from './operator/rehearsals.ts';

serveJobs({
  evaluate: (inside, job: Job, vaultKeys: VaultKey[]) => evaluate(inside, job, vaultKeys, resolveTask),
  ...REHEARSALS,
});
