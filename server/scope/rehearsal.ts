import { hashOf } from '#shared/wire/content.ts';
import type { Revision, ScopeSetting } from './seam.ts';

/** For working out shares with no server: no host has reported, and nothing is kept. */
export function rehearsal(revision: Revision, resolveModule: ScopeSetting['resolveModule']): ScopeSetting {
  return {
    revision,
    resolveModule,
    reports: { reported: () => new Set(), factNames: () => [], fact: () => new Map(), exports: () => new Map() },
    store: hashOf,
    passwordFile: (_path, update) => update(undefined),
    warn() {},
  };
}
