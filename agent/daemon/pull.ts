import { syncPath } from '#shared/private-file.ts';
import { type ContentIndex, partHashes, type Tree } from '#shared/wire/content.ts';
import { followHandOvers } from '#shared/wire/enrolment.ts';
import { type Manifest, ManifestAnswer, openManifest } from '#shared/wire/manifest.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { blobFolder, blobPath, keepOnlyBlobs, readBlob } from './blobs.ts';
import { type Client, Refusal, understood } from './client.ts';
import { downloadMissing, type Wanted } from './download.ts';
import { rotateCredential } from './enrolment.ts';
import { enrolledIdentity, storedIdentity } from './identity.ts';
import { storedManifest } from './job.ts';
import { exclusively } from './lock.ts';
import { log } from './log.ts';

const MAX_PART_BYTES = 256 * 2 ** 20;

function wanted(hash: string, size: number): Wanted {
  return { hash, size, route: `${AGENT_ROUTES.blobs}/${hash}`, path: blobPath(hash) };
}

function contentsOf({ content, plan }: Manifest): ContentIndex[] {
  return [content, plan?.content].filter((index) => index !== null && index !== undefined);
}

function filesOf(index: ContentIndex): Tree['files'] {
  return (JSON.parse(readBlob(index.tree).toString()) as Tree).files;
}

async function fetchBlobs(client: Client, manifest: Manifest): Promise<number> {
  const contents = contentsOf(manifest);
  const parts = await downloadMissing(
    client,
    contents.flatMap(partHashes).map((hash) => wanted(hash, MAX_PART_BYTES)),
  );
  const files = await downloadMissing(
    client,
    contents.flatMap(filesOf).map(({ hash, size }) => wanted(hash, size)),
  );
  if (parts + files > 0) syncPath(blobFolder());
  return parts + files;
}

/** A manifest is stored only once all its blobs are, so the stored one can always run offline. */
async function accept(client: Client, answer: ManifestAnswer, asked: number): Promise<void> {
  const identity = enrolledIdentity();
  const trust = followHandOvers(identity.trust, answer.handOvers);
  if (trust.serial !== identity.trust.serial) {
    storedIdentity.write({ ...identity, trust });
    log.info({ serial: trust.serial }, 'The server has handed over to new keys');
  }
  client.adopt({ ...identity, trust });
  const held = storedManifest.read()?.sequence ?? 0;
  // Another process of this agent may have pulled while this one waited.
  const manifest = openManifest(answer.manifest, { ...identity, ...trust, sequence: Math.min(asked, held) });
  if (manifest.sequence < held) return;
  const blobs = await fetchBlobs(client, manifest);
  storedManifest.write(manifest);
  log.info(
    { sequence: manifest.sequence, revision: manifest.revision, blobs },
    `Pulled manifest ${manifest.sequence}, and fetched ${blobs} blobs`,
  );
}

/** Asks for a newer manifest, for up to `waitSeconds`, and tells whether one came. */
export async function pull(client: Client, waitSeconds: number): Promise<boolean> {
  for (let tries = 1; ; tries++) {
    client.adopt(enrolledIdentity());
    const held = storedManifest.read();
    const sequence = held?.sequence ?? 0;
    const query = {
      sequence,
      keys: client.identity.trust.serial,
      wait: waitSeconds,
      ...(held?.revision ? { revision: held.revision } : {}),
    };
    const answer = await client.call(AGENT_ROUTES.manifest, { query, waitMs: waitSeconds * 1000 });
    try {
      if (answer !== undefined)
        await exclusively('pull', () => accept(client, understood(ManifestAnswer, answer), sequence));
      return answer !== undefined;
    } catch (error) {
      // A blob is gone when a newer manifest has come meanwhile.
      if (!(error instanceof Refusal && error.status === 404) || tries === 3) throw error;
    }
  }
}

/** Makes a new credential if the manifest asks for one. */
export async function answerRotation(client: Client): Promise<void> {
  const asked = storedManifest.read()?.rotate ?? undefined;
  if (asked === undefined || asked === client.identity.rotated) return;
  await exclusively('pull', async () => {
    client.adopt(enrolledIdentity());
    if (asked === client.identity.rotated) return;
    await rotateCredential(client, asked);
    log.info('Changed to a new credential');
  });
}

/** Fetches again what a run found missing or damaged. */
export function mendBlobs(client: Client): Promise<void> {
  return exclusively('pull', async () => {
    const manifest = storedManifest.read();
    if (manifest) await fetchBlobs(client, manifest);
  });
}

/** For when no run is under way. */
export function pruneBlobs(): Promise<void> {
  return exclusively('pull', async () => {
    const manifest = storedManifest.read();
    const contents = manifest ? contentsOf(manifest) : [];
    keepOnlyBlobs(new Set([...contents.flatMap(partHashes), ...contents.flatMap(filesOf).map(({ hash }) => hash)]));
  });
}
