import { serialize } from 'node:v8';

export const LENGTH_BYTES = 4;

/** A message from one of our processes to another: its length, then its structured clone. */
export function frame(message: unknown): Buffer[] {
  const [length, body] = [Buffer.alloc(LENGTH_BYTES), serialize(message)];
  length.writeUInt32BE(body.length);
  return [length, body];
}
