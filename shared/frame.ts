import { deserialize, serialize } from 'node:v8';

const LENGTH_BYTES = 4;

/** A message from one of our processes to another: its length, then its structured clone. */
export function frame(message: unknown): Buffer[] {
  const [length, body] = [Buffer.alloc(LENGTH_BYTES), serialize(message)];
  length.writeUInt32BE(body.length);
  return [length, body];
}

/** Puts messages together again from pieces of any size. */
export class Unframer {
  private pieces: Buffer[] = [];
  private held = 0;
  private wanted = LENGTH_BYTES;

  /** The messages that this piece completes. The piece is kept, and must not be written to afterwards. */
  *take(piece: Buffer): Generator<unknown> {
    this.pieces.push(piece);
    for (this.held += piece.length; this.held >= this.wanted;) {
      const bytes = this.pieces.length === 1 ? (this.pieces[0] as Buffer) : Buffer.concat(this.pieces);
      const end = LENGTH_BYTES + bytes.readUInt32BE();
      const isWhole = end <= this.held;
      const rest = isWhole ? bytes.subarray(end) : bytes;
      [this.pieces, this.held, this.wanted] = [
        rest.length > 0 ? [rest] : [],
        rest.length,
        isWhole ? LENGTH_BYTES : end,
      ];
      if (isWhole) yield deserialize(bytes.subarray(LENGTH_BYTES, end));
    }
  }
}
