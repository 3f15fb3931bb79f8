import { resolveTask } from '#agent/actions/catalogue.ts';
import { arrange, timetable } from '#server/publishing/arrangement.ts';
import type { Inside } from '#server/publishing/inside.ts';
import { openRevision } from '#server/publishing/revision.ts';
import { type Checked, checkProject } from '#server/scope/check.ts';
import { Shares } from '#server/scope/scope.ts';
import type { ScopeSetting } from '#server/scope/seam.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { hashOf } from '#shared/wire/content.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import { describeShare } from '../output/share.ts';
import { checkHost } from './known-host.ts';

interface Rehearsed {
  readonly snapshot: Snapshot;
  readonly vaultKeys: readonly VaultKey[];
}

/** No host has reported, and nothing is kept. */
function rehearsal({ call, advance }: Inside, { snapshot, vaultKeys }: Rehearsed): ScopeSetting {
  const read = (hash: string, atLeast?: number): Buffer => call('read', hash, atLeast) as Buffer;
  const warn = (message: string, at?: Position): void => void call('warn', message, at);
  return {
    revision: openRevision(snapshot, { read, vaultKeys, warn, advance }),
    resolveModule: resolveTask,
    reports: { reported: () => new Set(), factNames: () => [], fact: () => new Map(), exports: () => new Map() },
    store: hashOf,
    passwordFile: (_path, update) => update(undefined),
    warn,
  };
}

function check(inside: Inside, project: Rehearsed): { findings: Checked[]; hostCount: number } {
  const setting = rehearsal(inside, project);
  const faults = [timetable, arrange].flatMap((read): Checked[] => {
    try {
      read(setting.revision);
      return [];
    } catch (error) {
      if (!(error instanceof TowlineError)) throw error;
      return [{ level: 'error', message: error.message, at: error.at, hint: error.hint, hosts: [] }];
    }
  });
  return { findings: [...faults, ...checkProject(setting)], hostCount: setting.revision.inventory.hosts.length };
}

function explain(inside: Inside, project: Rehearsed, host: string): string {
  const setting = rehearsal(inside, project);
  const shares = new Shares(setting);
  if (!shares.survey.runsLocalhostPlays) checkHost(setting.revision.inventory, host);
  const share = shares.of(host);
  for (const { level, message, at } of share.findings) if (level === 'error') setting.warn(message, at);
  return describeShare(host, share);
}

/** The jobs that work out hosts' shares with no server. */
export const REHEARSALS: { check: typeof check; explain: typeof explain } = { check, explain };
