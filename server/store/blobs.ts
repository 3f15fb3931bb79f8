import { createHash, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { sweepAfter } from '#shared/garbage.ts';
import { TowlineError } from '#shared/source/error.ts';
import { hashOf } from '#shared/wire/content.ts';
import { inSlices } from '../pacing.ts';
import type { Seal } from './seal.ts';
import type { Store } from './store.ts';
import type { Row } from './tables.ts';

/** Retention spares a blob for this long after it was stored or asked after, since a publish may be about to use it. */
export const BLOB_GRACE_MS = 86_400_000;

const CHUNK_BYTES: number = 2 ** 19;

async function* rechunked(source: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  let [pieces, length]: [Buffer[], number] = [[], 0];
  for await (const piece of source) {
    pieces.push(piece);
    length += piece.length;
    while (length > CHUNK_BYTES) {
      const joined = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
      yield joined.subarray(0, CHUNK_BYTES);
      [pieces, length] = [[joined.subarray(CHUNK_BYTES)], length - CHUNK_BYTES];
    }
  }
  yield Buffer.concat(pieces);
}

/** Content by its SHA-256, sealed, in chunks. It lies in the database so that replicas and backups need nothing else. */
export class Blobs {
  private readonly store: Store;
  private readonly seal: Seal;

  constructor(store: Store, seal: Seal) {
    this.store = store;
    this.seal = seal;
  }

  /** Of those that are stored. */
  async sizes(hashes: Iterable<string>): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    await inSlices([...new Set(hashes)], async (slice) => {
      const wanted = new Map(slice.map((hash) => [this.seal.name(hash), hash]));
      const rows = await this.store.db
        .selectFrom('blobs')
        .select(['id', 'size', 'stored_at'])
        .where('id', 'in', [...wanted.keys()])
        .execute();
      const since = Date.now() - BLOB_GRACE_MS / 2;
      const old = rows.filter(({ stored_at }) => stored_at < since).map(({ id }) => id);
      for (const { id, size } of [...rows.filter(({ stored_at }) => stored_at >= since), ...(await this.renew(old))])
        sizes.set(wanted.get(id) as string, size);
    });
    return sizes;
  }

  async missing(hashes: Iterable<string>): Promise<string[]> {
    const wanted = [...new Set(hashes)];
    const sizes = await this.sizes(wanted);
    return wanted.filter((hash) => !sizes.has(hash));
  }

  /** Nothing is stored unless the content has this hash. */
  async receive(hash: string, source: AsyncIterable<Buffer> | Iterable<Buffer>): Promise<void> {
    const [id, upload, digest] = [this.seal.name(hash), randomUUID(), createHash('sha256')];
    let [position, size, kept] = [0, 0, false];
    let head: Buffer | undefined;
    try {
      for await (const chunk of rechunked(source)) {
        digest.update(chunk);
        size += chunk.length;
        const row = { upload, position, bytes: this.seal.close(chunk, `${id} ${position++}`), stored_at: Date.now() };
        if (head) await this.store.write((db) => db.insertInto('blob_chunks').values(row).execute());
        head ??= row.bytes;
        sweepAfter(chunk.length);
      }
      if (digest.digest('hex') !== hash) throw new TowlineError('A file changed while it was being sent');
      kept = await this.insert([
        { id, size, head: head as Buffer, upload: position > 1 ? upload : null, stored_at: Date.now() },
      ]);
    } finally {
      if (!kept && position > 1) {
        await this.store.write((db) => db.deleteFrom('blob_chunks').where('upload', '=', upload).execute());
      }
    }
  }

  /** For content that the server made itself, by hash. */
  async putAll(contents: ReadonlyMap<string, Buffer>): Promise<void> {
    await inSlices(await this.missing(contents.keys()), async (hashes) => {
      const rows: Row<'blobs'>[] = [];
      for (const hash of hashes) {
        const [id, bytes] = [this.seal.name(hash), contents.get(hash) as Buffer];
        if (bytes.length > CHUNK_BYTES) await this.receive(hash, [bytes]);
        else
          rows.push({
            id,
            size: bytes.length,
            head: this.seal.close(bytes, `${id} 0`),
            upload: null,
            stored_at: Date.now(),
          });
      }
      if (rows.length > 0) await this.insert(rows);
    });
  }

  async put(bytes: Buffer): Promise<string> {
    const hash = hashOf(bytes);
    await this.putAll(new Map([[hash, bytes]]));
    return hash;
  }

  async open(hash: string): Promise<{ size: number; head: Buffer; chunks(from?: number): AsyncGenerator<Buffer> }> {
    const { store, seal } = this;
    const id = seal.name(hash);
    const row = await store.db.selectFrom('blobs').selectAll().where('id', '=', id).executeTakeFirst();
    if (!row) throw new TowlineError(`The server does not have the file ${hash}`);
    const { size, upload } = row;
    const head = seal.open(row.head, `${id} 0`);
    async function* chunks(from = 0): AsyncGenerator<Buffer> {
      if (from < CHUNK_BYTES) yield head.subarray(from);
      for (let position = Math.max(1, Math.floor(from / CHUNK_BYTES)); position * CHUNK_BYTES < size; position++) {
        const { bytes } = await store.db
          .selectFrom('blob_chunks')
          .select('bytes')
          .where('upload', '=', upload)
          .where('position', '=', position)
          .executeTakeFirstOrThrow();
        yield seal.open(bytes, `${id} ${position}`).subarray(Math.max(0, from - position * CHUNK_BYTES));
        sweepAfter(CHUNK_BYTES);
      }
    }
    return { size, head, chunks };
  }

  /** With `atLeast`, the answer may stop after that many bytes. */
  async read(hash: string, atLeast: number = Number.POSITIVE_INFINITY): Promise<Buffer> {
    const { size, head, chunks } = await this.open(hash);
    return Math.min(size, atLeast) <= head.length ? head.subarray(0, atLeast) : buffer(chunks());
  }

  async readJson<T>(hash: string): Promise<T> {
    return JSON.parse((await this.read(hash)).toString());
  }

  /** Gives those that were still there. */
  private async renew(ids: readonly string[]): Promise<{ id: string; size: number }[]> {
    if (ids.length === 0) return [];
    return this.store.write((db) =>
      db.updateTable('blobs').set({ stored_at: Date.now() }).where('id', 'in', ids).returning(['id', 'size']).execute(),
    );
  }

  private async insert(rows: Row<'blobs'>[]): Promise<boolean> {
    const { numInsertedOrUpdatedRows } = await this.store.write((db) =>
      db
        .insertInto('blobs')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirstOrThrow(),
    );
    return Boolean(numInsertedOrUpdatedRows);
  }
}
