import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import type { Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { replacePrivateFile } from '#shared/private-file.ts';
import type { ProjectFiles } from '#shared/project/files.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { isLoopback } from '#shared/wire/enrolment.ts';
import { writeLocalLogin } from './access/local.ts';
import { certifiedNames, guessUrl, localUrl, parseListen, parseServerUrl } from './address.ts';
import { type App, buildApp, type RouteEntry } from './app.ts';
import type { Fleet } from './fleet.ts';
import { dataKeyFile, type Login, sqliteFile } from './folder.ts';
import { collectInSpareTime, keepHeapSmall } from './heap.ts';
import { Polls } from './hosts/polls.ts';
import { liftExpiredPauses } from './hosts/steering.ts';
import { feedInPieces } from './keys/feeding.ts';
import { Keyring } from './keys/keyring.ts';
import { type CertificateFiles, Tls } from './keys/tls.ts';
import { operationChores } from './operations/chores.ts';
import { coalesced } from './pacing.ts';
import { passExpiredPlans } from './plans/queue.ts';
import { Evaluator } from './publishing/evaluator.ts';
import { pollGit } from './publishing/following.ts';
import { refreshShares } from './publishing/shares.ts';
import { stepRollout } from './rollouts/step.ts';
import { Blobs } from './store/blobs.ts';
import { openSeal } from './store/seal.ts';
import { Store } from './store/store.ts';

export interface ServerOptions {
  readonly folder: string;
  readonly disk: ProjectFiles;
  readonly log: Logger;
  readonly vaultKeys: readonly VaultKey[];
  readonly listen?: string | undefined;
  readonly url?: string | undefined;
  readonly database?: string | undefined;
  readonly certificate?: CertificateFiles | undefined;
  /** Only on loopback. */
  readonly plainHttp?: boolean | undefined;
  /** A proxy ends TLS with a certificate of its own, and tells each client's address. */
  readonly behindProxy?: boolean | undefined;
  readonly alertWebhook?: string | undefined;
  /** Seconds for which history is kept. */
  readonly keep?: number | undefined;
}

export interface RunningServer {
  readonly fleet: Fleet;
  readonly login: Login;
  readonly routes: readonly RouteEntry[];
  stop(): Promise<void>;
}

/** How often each replica looks for what time alone has changed, or for a signal that it missed. */
const TICK_MS = 2000;
const RENEW_MS = 3_600_000;
/** Requests that are under way get this long to finish. */
const STOP_MS = 5000;
/** A whole fleet connects at once after a restart. */
const ACCEPT_BACKLOG = 4096;

function keyFile(folder: string): Buffer {
  const file = dataKeyFile(folder);
  if (!existsSync(file)) replacePrivateFile(file, randomBytes(32), { flush: true });
  return readFileSync(file);
}

async function openFleet(
  options: ServerOptions,
  tls: Fleet['tls'],
  renewCertificate: () => Promise<void> | undefined,
): Promise<{ fleet: Fleet; quit(): void; close(): Promise<void> }> {
  const { folder, disk, log, vaultKeys } = options;
  const stopping = new AbortController();
  const onFault = (error: unknown): void =>
    stopping.signal.aborted ? undefined : log.error({ err: error }, 'background work failed');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const store = await Store.open(options.database ?? sqliteFile(folder), onFault);
  try {
    const seal = await openSeal(
      store,
      keyFile(folder),
      vaultKeys.map(({ password }) => password),
    );
    const stores = { store, seal, blobs: new Blobs(store, seal) };
    const working = new Set<Promise<unknown>>();
    const job = (work: (given: Fleet) => Promise<void>): (() => Promise<void>) =>
      coalesced(async () => (stopping.signal.aborted ? undefined : work(fleet)));
    const fleet: Fleet = {
      ...{ ...stores, folder, disk, log, tls, url: '', startedAt: Date.now(), stopping: stopping.signal },
      keys: await Keyring.open(store, seal),
      polls: new Polls(),
      evaluator: new Evaluator(stores, vaultKeys),
      stepRollout: job(stepRollout),
      refreshShares: job(refreshShares),
      pollGit: job(pollGit),
      takeKeys: job(({ keys }) => keys.reload().then(renewCertificate)),
      background(work) {
        const watched = work.catch(onFault).finally(() => working.delete(watched));
        working.add(watched);
      },
    };
    function quit(): void {
      stopping.abort();
      fleet.polls.stop();
    }
    async function close(): Promise<void> {
      await fleet.evaluator.stop();
      await Promise.all(working);
      await store.close();
    }
    return { fleet, quit, close };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Starts what runs by the clock and by signals from other replicas. */
function startChores(fleet: Fleet, options: ServerOptions): void {
  const { background, polls, stopping, takeKeys } = fleet;
  const chores = [
    fleet.stepRollout,
    fleet.refreshShares,
    fleet.pollGit,
    coalesced(() => liftExpiredPauses(fleet)),
    coalesced(() => passExpiredPlans(fleet)),
    ...operationChores(fleet, options),
  ];
  const timers = [
    setInterval(() => {
      for (const chore of chores) background(chore());
    }, TICK_MS),
    setInterval(() => background(takeKeys()), RENEW_MS),
  ];
  stopping.addEventListener('abort', () => timers.forEach(clearInterval));
  fleet.store.on('signal', (signal) => {
    if (signal.kind === 'wake') background(polls.wake(signal.hosts));
    else background(signal.kind === 'rollout' ? fleet.stepRollout() : takeKeys().then(() => polls.wake('all')));
  });
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const url = options.url === undefined ? undefined : parseServerUrl(options.url);
  const plain = options.plainHttp || url?.startsWith('http:');
  const address = parseListen(options.listen ?? '', plain ? '127.0.0.1' : '0.0.0.0');
  if (plain && !isLoopback(address.host))
    throw new TowlineError(`Plain HTTP works on loopback only, not on ${address.host}`);
  if (options.keep !== undefined && options.keep < 3600) throw new TowlineError('--keep must be at least 1h');
  if (options.behindProxy && !url) throw new TowlineError("--behind-proxy needs the proxy's address as --url");
  const behindProxy = Boolean(options.behindProxy || (plain && url?.startsWith('https:')));
  collectInSpareTime();
  let app: App | undefined;
  let tls: Tls | undefined;
  const { fleet, quit, close } = await openFleet(
    options,
    plain || behindProxy || options.certificate ? 'system' : 'pinned',
    () => tls?.renew(app?.server as Server),
  );
  const releaseHeap = keepHeapSmall();
  let dropHandshakes: (() => void) | undefined;
  async function stop(): Promise<void> {
    quit();
    const timer = setTimeout(() => app?.server.closeAllConnections(), STOP_MS);
    // A poll that has just been answered leaves an idle connection, which would keep the server open.
    const sweep = setInterval(() => {
      app?.server.closeIdleConnections();
      dropHandshakes?.();
    }, 20);
    await app?.close();
    clearTimeout(timer);
    clearInterval(sweep);
    await close();
    releaseHeap();
  }
  try {
    tls = plain ? undefined : new Tls(fleet.keys, certifiedNames(address, url), options.certificate);
    const built = await buildApp(fleet, (await tls?.options()) ?? null, behindProxy);
    app = built.app;
    if (tls) dropHandshakes = feedInPieces(app.server as Server);
    await app.listen({ ...address, backlog: ACCEPT_BACKLOG });
    rmSync(join(fleet.folder, 'checkouts'), { recursive: true, force: true });
    const bound = { ...address, port: (app.server.address() as AddressInfo).port };
    const scheme = plain ? 'http' : 'https';
    fleet.url = url ?? guessUrl(scheme, bound);
    const login = await writeLocalLogin(fleet, localUrl(scheme, bound));
    startChores(fleet, options);
    return { fleet, login, routes: built.routes, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
