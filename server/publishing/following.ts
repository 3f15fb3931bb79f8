import { createHmac, timingSafeEqual } from 'node:crypto';
import { createReadStream, existsSync, realpathSync } from 'node:fs';
import { mkdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { loadConfig } from '#shared/config/load.ts';
import type { ProjectFiles } from '#shared/project/files.ts';
import { isInside } from '#shared/scope/paths.ts';
import { TowlineError } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import { hashOf } from '#shared/wire/content.ts';
import { Snapshot } from '#shared/wire/snapshot.ts';
import { audit } from '../access/audit.ts';
import { newId, newSecret } from '../access/secrets.ts';
import type { Fleet } from '../fleet.ts';
import { onDuty } from '../hosts/leases.ts';
import { Refusal } from '../refusal.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import { type Choices, collect } from './collect.ts';
import { limitSettings } from './gathering.ts';
import { checkOut, headOf, type Remote, withoutCredentials } from './git.ts';
import { withoutRoot } from './job.ts';
import { type Origin, type Published, publish, recordRefusal } from './publish.ts';
import { UNLOADABLE } from './shares.ts';

interface GitSource {
  readonly url: string;
  readonly branch?: string | undefined;
  /** Between polls. With 0, only the webhook starts one. */
  readonly seconds: number;
  readonly choices: Choices;
}

interface Following extends GitSource {
  readonly webhookSecret: string;
  /** The last that was published or refused. */
  readonly commit: string;
  readonly dueAt: number | null;
  /** Why the last poll failed. */
  readonly error: string | null;
}

const SETTING = 'git';

export async function following({ store, seal }: Fleet): Promise<Following | undefined> {
  return (await readSetting<Following | null>(store.db, seal, SETTING)) ?? undefined;
}

async function amend({ store, seal }: Fleet, change: Partial<Following>, only?: Following): Promise<void> {
  await store.write(async (db) => {
    const stored = await readSetting<Following | null>(db, seal, SETTING);
    if (stored && (!only || (only.url === stored.url && only.branch === stored.branch)))
      await writeSetting(db, seal, SETTING, { ...stored, ...change });
  });
}

function remoteOf({ stopping }: Fleet, { url }: GitSource): Remote {
  return { url, local: /^(\/|file:)/.test(url), signal: stopping };
}

function nextPoll({ seconds }: GitSource): number | null {
  return seconds > 0 ? Date.now() + seconds * 1000 : null;
}

/** A checkout in which links and settings that point elsewhere find nothing. */
function confine(disk: ProjectFiles, root: string): ProjectFiles {
  const inside = (path: string): boolean =>
    existsSync(path) && isInside(root, realpathSync(path)) && !isInside(join(root, '.git'), realpathSync(path));
  return {
    ...disk,
    kind: (path) => (inside(path) ? disk.kind(path) : undefined),
    read(path, atLeast) {
      limitSettings(path, disk.info(path).size);
      return disk.read(path, atLeast);
    },
  };
}

async function snapshotOfCheckout(fleet: Fleet, source: GitSource, root: string, scratch: string): Promise<Snapshot> {
  const files = confine(fleet.disk, root);
  const warn = (message: string): void => fleet.log.warn(message);
  const config = loadConfig({ files, env: {}, folder: root, home: join(scratch, 'home'), warn });
  const { snapshot, places } = await collect(source.choices, {
    ...remoteOf(fleet, source),
    root,
    files,
    config,
    scratch,
    warn,
  });
  for (const hash of await fleet.blobs.missing(places.keys()))
    await fleet.blobs.receive(hash, createReadStream(places.get(hash) as string));
  // The same project must be the same revision as when it is sent by the command.
  return Snapshot.parse(snapshot);
}

async function publishBranch(fleet: Fleet, source: GitSource, actor: string, all: boolean): Promise<Published> {
  const scratch = join(await realpath(fleet.folder), 'checkouts', newId());
  const root = join(scratch, 'project');
  try {
    await mkdir(scratch, { recursive: true, mode: 0o700 });
    const commit = await checkOut(
      remoteOf(fleet, source),
      source.branch === undefined ? 'HEAD' : `refs/heads/${source.branch}`,
      root,
    );
    const origin: Origin = { actor, source: `${withoutCredentials(source.url)} ${commit.slice(0, 12)}` };
    const snapshot = await snapshotOfCheckout(fleet, source, root, scratch).catch(async (error) => {
      if (!(error instanceof TowlineError)) throw error;
      const reason = withoutRoot(explainError(error, { root }), root);
      await recordRefusal(fleet, origin, reason);
      throw new Refusal(UNLOADABLE, reason);
    });
    return await publish(fleet, snapshot, origin, all);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Publishes a branch now, and then each new commit of it. */
export async function follow(fleet: Fleet, actor: string, source: GitSource, all: boolean): Promise<Published> {
  const commit = await headOf(remoteOf(fleet, source), source.branch);
  const published = await publishBranch(fleet, source, actor, all);
  const webhookSecret = (await following(fleet))?.webhookSecret ?? newSecret();
  const setting: Following = { ...source, webhookSecret, commit, dueAt: nextPoll(source), error: null };
  await fleet.store.write(async (db) => {
    await writeSetting(db, fleet.seal, SETTING, setting);
    await audit(db, actor, 'follow', withoutCredentials(source.url), source.branch);
  });
  return published;
}

export async function unfollow(fleet: Fleet, actor: string): Promise<void> {
  const source = await following(fleet);
  if (!source) throw new Refusal(404, 'The server follows no repository');
  await fleet.store.write(async (db) => {
    await writeSetting(db, fleet.seal, SETTING, null);
    await audit(db, actor, 'unfollow', withoutCredentials(source.url));
  });
}

async function due(fleet: Fleet): Promise<Following | undefined> {
  const source = await following(fleet);
  return source && source.dueAt !== null && source.dueAt <= Date.now() ? source : undefined;
}

export async function pollGit(fleet: Fleet): Promise<void> {
  if (!(await due(fleet))) return;
  await onDuty(fleet, 'poll git', async () => {
    const source = await due(fleet);
    if (!source) return;
    await amend(fleet, { dueAt: nextPoll(source) }, source);
    let { commit } = source;
    let error: string | null = null;
    try {
      commit = await headOf(remoteOf(fleet, source), source.branch);
      if (commit !== source.commit) await publishBranch(fleet, source, 'git', false);
    } catch (fault) {
      if (!(fault instanceof TowlineError)) throw fault;
      fleet.log.warn({ reason: fault.message }, 'the branch was not published');
      // A commit that was refused is not tried again; one that could not be fetched is.
      if (!(fault instanceof Refusal)) [commit, error] = [source.commit, fault.message];
    }
    if (commit !== source.commit || error !== source.error) await amend(fleet, { commit, error }, source);
  });
}

/** GitHub, Gitea and Forgejo sign the body; GitLab sends the secret itself. The call only makes the server look. */
export async function answerWebhook(fleet: Fleet, body: Buffer, signature: string, token: string): Promise<boolean> {
  const secret = (await following(fleet))?.webhookSecret;
  if (secret === undefined) return false;
  const same = (a: string, b: string): boolean => timingSafeEqual(Buffer.from(hashOf(a)), Buffer.from(hashOf(b)));
  if (!same(signature, `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`) && !same(token, secret))
    return false;
  await amend(fleet, { dueAt: Date.now() });
  fleet.background(fleet.pollGit());
  return true;
}
