import { execFile } from 'node:child_process';
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import semverGreater from 'semver/functions/gt.js';
import { INSTALL_FOLDER, PACKAGE_FOLDER } from '#shared/installation.ts';
import { replacePrivateFile, syncPath } from '#shared/private-file.ts';
import { VERSION } from '#shared/program.ts';
import { messageOf } from '#shared/source/error.ts';
import { hashOf } from '#shared/wire/content.ts';
import { SignedDocument } from '#shared/wire/fields.ts';
import { INSTALL_ROUTES, Release } from '#shared/wire/release.ts';
import { openDocument } from '#shared/wire/signed.ts';
import { digestFile } from './blobs.ts';
import { type Client, understood } from './client.ts';
import { downloadMissing } from './download.ts';
import { fixedEnvironment, proxyVariables } from './environment.ts';
import { isSystemAgent } from './folder.ts';
import { refreshUnits } from './install.ts';
import { exclusively } from './lock.ts';
import { log } from './log.ts';
import { isRelease, pointAt, pruneReleases, RELEASES, releaseAt } from './releases.ts';

/** There from the switch to a new release until that has checked in. It holds how often the release has been started. */
const TRIAL = join(INSTALL_FOLDER, 'trial');
const MOST_STARTS = 3;
const TRIAL_MS = 60_000;
/** Names the last release that failed. The fault may have been the network's, so it is tried again after a day. */
const REJECTED = join(INSTALL_FOLDER, 'rejected');
const REJECTED_MS = 86_400_000;

function isOnTrial(): boolean {
  return isSystemAgent() && existsSync(TRIAL) && releaseAt('current') === PACKAGE_FOLDER;
}

function isRejected(folder: string): boolean {
  const stats = statSync(REJECTED, { throwIfNoEntry: false });
  return (
    stats !== undefined &&
    Math.abs(Date.now() - stats.mtimeMs) < REJECTED_MS &&
    readFileSync(REJECTED, 'utf8') === folder
  );
}

async function fetchRelease(client: Client, { files }: Release, folder: string): Promise<void> {
  const folders = new Set([folder, ...files.map(({ path }) => dirname(join(folder, path)))]);
  for (const each of folders) mkdirSync(each, { recursive: true, mode: 0o755 });
  const offered = files.find(({ path }) => path === 'node');
  const keepsNode = !offered || offered.hash === digestFile(process.execPath).digest('hex');
  if (keepsNode && !existsSync(join(folder, 'node'))) linkSync(process.execPath, join(folder, 'node'));
  const wanted = files.map(({ path, hash, size }) => ({
    hash,
    size,
    route: `${INSTALL_ROUTES.files}/${hash}`,
    path: join(folder, path),
  }));
  await downloadMissing(client, wanted);
  for (const { path, executable } of files) chmodSync(join(folder, path), executable ? 0o755 : 0o644);
  for (const each of [...folders, RELEASES]) syncPath(each);
}

async function upgrade(client: Client): Promise<boolean> {
  const platform = `${process.platform}-${process.arch}`;
  const signed = understood(SignedDocument, await client.call(INSTALL_ROUTES.release, { query: { platform } }));
  const release = understood(Release, openDocument('upgrade', signed, client.identity.trust.signingKey));
  const folder = join(RELEASES, `${release.version}-${hashOf(signed.payload).slice(0, 12)}`);
  // Only upward, so that an old offer cannot be replayed to bring back an old fault.
  if (release.platform !== platform || !semverGreater(release.version, VERSION) || isRejected(folder)) return false;
  await fetchRelease(client, release, folder);
  try {
    const options = {
      env: { ...fixedEnvironment(), ...proxyVariables() },
      timeout: TRIAL_MS,
      killSignal: 'SIGKILL',
    } as const;
    await promisify(execFile)(join(folder, 'bin/towline'), ['agent', 'check-in'], options);
  } catch (error) {
    replacePrivateFile(REJECTED, folder, { flush: true, alone: true });
    pruneReleases();
    log.error(`Version ${release.version} could not check in, so ${VERSION} stays: ${messageOf(error).slice(0, 2000)}`);
    return false;
  }
  pointAt('previous', PACKAGE_FOLDER);
  replacePrivateFile(TRIAL, '0', { flush: true, alone: true });
  pointAt('current', folder);
  log.info({ version: release.version }, `Upgrading from ${VERSION} to ${release.version}`);
  return true;
}

/** Between runs, switches to a newer release if the server has one and that can check in. Tells whether it did. */
export async function upgradeIfOffered(client: Client): Promise<boolean> {
  if (!isSystemAgent() || !isRelease() || releaseAt('current') !== PACKAGE_FOLDER || isOnTrial()) return false;
  return exclusively('turn', () => upgrade(client)).catch((error) => {
    log.warn(`No upgrade for now: ${messageOf(error)}`);
    return false;
  });
}

/** To be called when the server has answered. */
export function confirmUpgrade(): void {
  if (!isOnTrial()) return;
  rmSync(TRIAL);
  pruneReleases();
  refreshUnits();
  log.info(`Version ${VERSION} has checked in, and stays`);
}

/** A new release that runs, but cannot reach the server, must end for the guard to count it. */
export function mindTrial(): void {
  if (isOnTrial()) setTimeout(() => isOnTrial() && process.exit(1), TRIAL_MS).unref();
}

/** Run by the release before, ahead of each start of one on trial. */
export function guardUpgrade(): void {
  const tried = releaseAt('current');
  const starts = Number(readFileSync(TRIAL, 'utf8')) + 1;
  if (starts <= MOST_STARTS) {
    replacePrivateFile(TRIAL, String(starts), { flush: true, alone: true });
    return;
  }
  pointAt('current', PACKAGE_FOLDER);
  rmSync(TRIAL);
  replacePrivateFile(REJECTED, tried ?? '', { flush: true, alone: true });
  log.error(`${tried} has not checked in after ${MOST_STARTS} starts, so version ${VERSION} is back`);
}
