import type { Server } from 'node:https';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';

/** Less than the first buffer that TLS has, since filling that makes it take another of 16 KiB. */
const PIECE_BYTES = 1000;

/** A socket that hands on what it reads in small pieces. */
class Feed extends Duplex {
  readonly socket: Socket;

  constructor(socket: Socket) {
    super();
    this.socket = socket;
    socket
      .on('data', (chunk: Buffer) => {
        for (let start = 0; start < chunk.length; start += PIECE_BYTES)
          if (!this.push(chunk.subarray(start, start + PIECE_BYTES))) socket.pause();
      })
      .on('end', () => this.push(null))
      .on('error', () => this.destroy())
      .on('close', () => this.destroy());
  }

  override _read(): void {
    this.socket.resume();
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.socket.write(chunk, done);
  }

  override _final(done: () => void): void {
    this.socket.end(done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    done(error);
  }
}

/**
 * For as long as a connection is open, Node's TLS keeps the buffer that it reads into, and that is 64 KiB if it reads a
 * socket itself. With an agent on each of 10,000 connections, those would be most of the server's memory.
 * Gives a way to drop the connections that are still in their handshake, of which HTTP knows nothing.
 */
export function feedInPieces(server: Server): () => void {
  const accept = server.listeners('connection') as ((stream: Duplex) => void)[];
  const shaking = new Set<Feed>();
  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const feed = new Feed(socket);
    shaking.add(feed.on('close', () => shaking.delete(feed)));
    for (const listener of accept) listener.call(server, feed);
  });
  server.prependListener('secureConnection', (secure: TLSSocket) => {
    // Node has no public way from a TLS socket to the stream under it.
    const feed = (secure as unknown as { _handle: { _parentWrap: { stream: Feed } } })._handle._parentWrap.stream;
    shaking.delete(feed);
    Object.defineProperty(secure, 'remoteAddress', { value: feed.socket.remoteAddress });
    // HTTP starts the socket a tick from now. That would undo its pause for a body that came with the handshake.
    feed.pause();
    secure.once('resume', () => feed.resume());
  });
  return () => {
    for (const feed of shaking) feed.destroy();
  };
}
