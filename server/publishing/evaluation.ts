import { resolve } from 'node:path';
import { TowlineError } from '#shared/source/error.ts';
import { explainError, withPlace } from '#shared/source/explanation.ts';
import type { Position } from '#shared/source/position.ts';
import { cut } from '#shared/text/cut.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { decodeData } from '#shared/wire/codec.ts';
import { type Content, type ContentIndex, hashOf } from '#shared/wire/content.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import type { Topic } from '../reports/reported.ts';
import { openScope } from '../scope/scope.ts';
import type { Reports, Revision, ScopeSetting } from '../scope/seam.ts';
import { arrange, timetable } from './arrangement.ts';
import { shortened } from './frames.ts';
import type { Inside } from './inside.ts';
import {
  type Evaluation,
  type Job,
  type MadeShare,
  REVISION_ROOT,
  type Services,
  type ShareBody,
  type Verdict,
  withoutRoot,
} from './job.ts';
import { openRevision, revisionSources } from './revision.ts';

interface Surroundings extends Pick<ScopeSetting, 'resolveModule'>, Pick<Inside, 'advance'> {
  readonly services: Services;
  readonly vaultKeys: readonly VaultKey[];
}

const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_BLOBS = 1000;
const MAX_WARNINGS = 200;

/** Sends the blobs that evaluation makes to the store, many at a time. */
class Output {
  private readonly services: Services;
  private readonly seen = new Set<string>();
  private readonly parts = new WeakMap<object, string>();
  private batch = new Map<string, Buffer>();
  private bytes = 0;

  constructor(services: Services) {
    this.services = services;
  }

  store(content: Buffer): string {
    const hash = hashOf(content);
    if (this.seen.has(hash)) return hash;
    this.seen.add(hash);
    this.batch.set(hash, content);
    this.bytes += content.length;
    if (this.bytes > BATCH_BYTES || this.batch.size >= BATCH_BLOBS) this.flush();
    return hash;
  }

  pack({ layers, ...others }: Content): ContentIndex {
    const named = Object.entries(others).map(([name, part]) => [name, this.part(part)]);
    return { ...Object.fromEntries(named), layers: layers.map((layer) => this.part(layer)) };
  }

  flush(): void {
    this.services.store(this.batch);
    [this.batch, this.bytes] = [new Map(), 0];
  }

  private part(part: object): string {
    return this.parts.getOrInsertComputed(part, () => this.store(Buffer.from(JSON.stringify(part))));
  }
}

/** Each topic is read once, when it is first asked for. */
function reportsFrom(services: Services, watched: Map<Topic, ReadonlyMap<string, Value>>): Reports {
  function read(topic: Topic): ReadonlyMap<string, Value> {
    const values =
      watched.get(topic) ?? new Map(services.topic(topic).map(([key, json]) => [key, decodeData(JSON.parse(json))]));
    watched.set(topic, values);
    return values;
  }
  let reported: ReadonlySet<string> | undefined;
  return {
    reported: () => (reported ??= new Set(read('hosts').keys())),
    factNames: () => [...read('names').keys()],
    fact: (name) => read(`fact ${name}`),
    exports: () => read('exports') as ReadonlyMap<string, Dict>,
  };
}

/** A file that the publisher already had is taken over, so hosts keep the passwords that Ansible gave them. */
function passwordFiles(
  { project, snapshot, root }: Revision,
  services: Services,
  keep: boolean,
): ScopeSetting['passwordFile'] {
  let stored: Map<string, string> | undefined;
  function published(path: string): string | undefined {
    if (project.files.kind(resolve(root, path)) === 'file') return project.readText(resolve(root, path));
    return Object.hasOwn(snapshot.outsideFiles, path)
      ? Buffer.from(snapshot.outsideFiles[path] as string, 'base64').toString()
      : undefined;
  }
  return (path, update) => {
    stored ??= services.passwords();
    const before = stored.get(path);
    const imported = published(path);
    // A salt may have been added to the imported password since.
    const wanted = update(
      imported === undefined || before?.startsWith(`${imported.trimEnd()} salt=`) ? before : imported,
    );
    const content = keep && wanted !== before ? services.keepPassword(path, before, wanted) : wanted;
    stored.set(path, content);
    return content;
  };
}

/** The values of `-e` may be secret, so only its names are shown. */
function overridesOf({ snapshot, extraVars }: Revision): string[] {
  const flags = {
    '-e': extraVars.flatMap(({ values }) => [...values.keys()]),
    '--tags': snapshot.tags,
    '--skip-tags': snapshot.skipTags,
  };
  return Object.entries(flags).flatMap(([flag, names]) => (names.length > 0 ? [`${flag} ${names.join(',')}`] : []));
}

function makeShares(
  job: Job,
  snapshot: Snapshot,
  { services, vaultKeys, resolveModule, advance }: Surroundings,
): Evaluation {
  const warnings = new Set<string>();
  function warn(message: string, at?: Position): void {
    if (warnings.size < MAX_WARNINGS) warnings.add(withPlace(cut(message), at, REVISION_ROOT));
  }
  const revision = openRevision(snapshot, { read: services.read, vaultKeys, warn, advance });
  const output = new Output(services);
  const watched = new Map<Topic, ReadonlyMap<string, Value>>();
  const scheduleOf = timetable(revision);
  const layout = JSON.stringify(arrange(revision));
  const scope = openScope({
    ...{ revision, resolveModule, warn },
    reports: reportsFrom(services, watched),
    store: (bytes) => output.store(bytes),
    passwordFile: passwordFiles(revision, services, !job.held),
  });
  const hosts = new Set([...(job.whole ? revision.inventory.hosts : []), ...job.hosts]);
  const shares = [...hosts].map((host): MadeShare => {
    const share = scope.share(host, job.held && new Set(job.held.get(host)));
    const { schedule, period } = scheduleOf(host);
    const body: ShareBody = { content: share.content && output.pack(share.content), schedule, secrets: share.secrets };
    const essence = JSON.stringify([body.content, schedule.mode === 'audit']);
    return {
      host,
      body: JSON.stringify(body),
      essence,
      plays: share.content && hashOf(share.plays).slice(0, 12),
      mode: schedule.mode,
      period,
    };
  });
  output.flush();
  return { layout, shares, overrides: overridesOf(revision), watched: [...watched.keys()], warnings: [...warnings] };
}

function vaultHint(vaultKeys: readonly VaultKey[]): string {
  return vaultKeys.length === 0
    ? "Vaults are opened on the server: start 'towline server' with --vault-password-file."
    : 'The server needs each password that a revision uses, so after a rekey the old one too, to roll back: repeat its --vault-password-file.';
}

/** A fault in the project is a refusal, with its file and line. */
export function evaluate(
  { call, advance }: Inside,
  job: Job,
  vaultKeys: readonly VaultKey[],
  resolveModule: ScopeSetting['resolveModule'],
): Verdict {
  const services = new Proxy({} as Services, { get: (_, name: string) => call.bind(undefined, name) });
  const snapshot: Snapshot = JSON.parse(services.read(job.snapshot).toString());
  try {
    return { evaluation: makeShares(job, snapshot, { services, vaultKeys, resolveModule, advance }) };
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    if (error.message.includes('Decryption failed')) error.hint = vaultHint(vaultKeys);
    return { refusal: withoutRoot(explainError(shortened(error), revisionSources(snapshot, services.read))) };
  }
}
