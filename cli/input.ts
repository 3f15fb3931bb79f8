import { createReadStream, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { TowlineError } from '#shared/source/error.ts';
import { writeNotice } from './output/streams.ts';

/** A pipe, a device or a socket has no size to go by, so the bytes are counted. */
export async function readStream(stream: AsyncIterable<Buffer>, name: string, mostMebibytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > mostMebibytes * 2 ** 20)
      throw new TowlineError(`${name} is larger than the limit of ${mostMebibytes} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** All of a file, or with `-` of standard input. */
export async function readInput(file: string, mostMebibytes: number): Promise<Buffer> {
  if (file !== '-' && statSync(file).isDirectory()) throw new TowlineError(`${file} is a folder, not a file`);
  if (file !== '-') return readStream(createReadStream(file), file, mostMebibytes);
  if (isatty(0)) writeNotice('Reading from the terminal; Ctrl-D ends it.\n');
  return readStream(process.stdin, 'Standard input', mostMebibytes);
}
