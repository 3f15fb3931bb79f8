import { finished } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '../refusal.ts';
import type { Store } from '../store/store.ts';

/** Past this many requests that wait for the database, agents are told to come back later. */
const MAX_BACKLOG = 2000;
/** An agent sends one report at a time. */
const MAX_UPLOADS = 8;
/** Each body is held in memory several times over, and a bad revision can have a whole fleet send large ones at once. */
const MAX_BYTES = 32 * 2 ** 20;
/** A body up to this size is always taken, so that slow senders of large ones shut nobody else out. */
const SMALL_BYTES = 64 * 1024;
/** After this long a large body loses its room to one that finds none. A trickle could otherwise outlast a revoked credential. */
const PATIENCE_MS = 5 * 60_000;

function busy(reply: FastifyReply): never {
  reply.header('retry-after', 5 + Math.floor(Math.random() * 25));
  throw new Refusal(503, 'The server is busy');
}

/** Turns agents away, with a time to come back, rather than fall ever further behind or run out of memory. */
export class Load {
  private readonly store: Store;
  /** For each host, the bytes that each of its uploads counts for. */
  private readonly uploads = new Map<string, number[]>();
  /** When each large upload began. */
  private readonly large = new Map<FastifyReply, number>();
  private bytes = 0;
  /** Requests whose callers are being looked up. */
  private unknown = 0;

  constructor(store: Store) {
    this.store = store;
  }

  /** On PostgreSQL a flood waits first for its credentials to be looked up, and has its bodies read meanwhile. */
  async admit<T>(reply: FastifyReply, lookUp: () => Promise<T>): Promise<T> {
    if (this.store.backlog + this.unknown > MAX_BACKLOG) busy(reply);
    this.unknown++;
    try {
      return await lookUp();
    } finally {
      this.unknown--;
    }
  }

  admitUpload(host: string, { headers, routeOptions }: FastifyRequest, reply: FastifyReply): void {
    const size = Math.min(Number(headers['content-length'] ?? Number.POSITIVE_INFINITY), routeOptions.bodyLimit);
    const [bytes, own] = [size > SMALL_BYTES ? size : 0, this.uploads.get(host) ?? []];
    if (own.length >= MAX_UPLOADS || (bytes > 0 && own.some(Boolean))) {
      reply.header('retry-after', 1);
      throw new Refusal(
        429,
        `A host may send at most ${MAX_UPLOADS} requests at once, and one of them over ${SMALL_BYTES / 1024} KiB`,
      );
    }
    if (this.bytes + bytes > MAX_BYTES) {
      for (const [slow, began] of this.large) if (Date.now() - began > PATIENCE_MS) slow.raw.destroy();
      busy(reply);
    }
    if (bytes > 0) this.large.set(reply, Date.now());
    own.push(bytes);
    this.uploads.set(host, own);
    this.bytes += bytes;
    const release = (): void => {
      forget();
      reply.raw.off('prefinish', release);
      this.large.delete(reply);
      this.bytes -= bytes;
      own.splice(own.indexOf(bytes), 1);
      if (own.length === 0) this.uploads.delete(host);
    };
    // Unlike a listener, this is called even if the client has already gone.
    const forget = finished(reply.raw, release);
    // The host's next upload can arrive before the answer to this one counts as finished.
    reply.raw.on('prefinish', release);
  }
}
