import { randomUUID } from 'node:crypto';
import { basename, extname } from 'node:path';
import { toJson } from '#shared/python/json.ts';
import { str } from '#shared/python/repr.ts';
import { isDict, type Value } from '#shared/values/value.ts';
import { fail } from '../../module/module.ts';

export const BODY_FORMATS = ['form-multipart', 'form-urlencoded', 'json', 'raw'] as const;

interface Body {
  readonly content: string | Buffer | undefined;
  readonly type: string | undefined;
}

type ReadFile = (name: string) => Promise<Buffer>;

function urlencoded(body: Value): string {
  if (typeof body === 'string') return body;
  const pairs = isDict(body) ? [...body] : body;
  if (!Array.isArray(pairs)) fail('failed to parse body as form_urlencoded: it is no string, list or dictionary');
  const form = new URLSearchParams();
  for (const pair of pairs) {
    if (!Array.isArray(pair) || pair.length !== 2)
      fail('failed to parse body as form_urlencoded: a list must hold pairs');
    const [name = null, values = null] = pair;
    for (const value of Array.isArray(values) ? values : [values])
      if (value !== null) form.append(str(name), str(value));
  }
  return form.toString();
}

async function part(name: string, field: Value, read: ReadFile): Promise<Buffer> {
  if (typeof field !== 'string' && !isDict(field))
    fail(`failed to parse body as form-multipart: '${name}' is no string or dictionary`);
  const given = (key: string): string | undefined =>
    isDict(field) && field.get(key) ? str(field.get(key) ?? '') : undefined;
  const [filename, text] = [given('filename'), isDict(field) ? given('content') : field];
  const quoted = (value: string): string => `"${value.replace(/["\r\n]/g, encodeURIComponent)}"`;
  if (text === undefined && !filename)
    fail(`failed to parse body as form-multipart: '${name}' needs filename or content`);
  const content = text === undefined ? await read(filename ?? '') : Buffer.from(text);
  const base64 = text === undefined && (given('multipart_encoding') ?? 'base64') === 'base64';
  const guessed = filename && (await import('mrmime')).lookup(extname(filename));
  const headers = [
    `Content-Disposition: form-data; name=${quoted(name)}${filename ? `; filename=${quoted(basename(filename))}` : ''}`,
    `Content-Type: ${given('mime_type') ?? (isDict(field) ? guessed || 'application/octet-stream' : 'text/plain')}`,
    ...(base64 ? ['Content-Transfer-Encoding: base64'] : []),
  ];
  const payload = base64 ? Buffer.from(content.toString('base64').replace(/.{1,76}/g, '$&\r\n')) : content;
  return Buffer.concat([Buffer.from(`${headers.join('\r\n')}\r\n\r\n`), payload]);
}

async function multipart(body: Value, read: ReadFile): Promise<Body> {
  if (!isDict(body)) fail('failed to parse body as form-multipart: it is not a dictionary');
  const boundary = randomUUID();
  const pieces: Buffer[] = [];
  for (const [name, field] of [...body].sort(([a], [b]) => (str(a) < str(b) ? -1 : 1))) {
    pieces.push(Buffer.from(`--${boundary}\r\n`), await part(str(name), field, read), Buffer.from('\r\n'));
  }
  return {
    content: Buffer.concat([...pieces, Buffer.from(`--${boundary}--\r\n`)]),
    type: `multipart/form-data; boundary=${boundary}`,
  };
}

export async function encodeBody(
  body: Value | undefined,
  format: (typeof BODY_FORMATS)[number],
  read: ReadFile,
): Promise<Body> {
  if (format === 'form-multipart') return multipart(body ?? null, read);
  const form = 'application/x-www-form-urlencoded';
  if (body === undefined)
    return { content: undefined, type: { json: 'application/json', 'form-urlencoded': form, raw: undefined }[format] };
  if (format === 'json') return { content: typeof body === 'string' ? body : toJson(body), type: 'application/json' };
  if (format === 'raw' && typeof body === 'object')
    fail("A list or dictionary as 'body' needs a body_format, such as json");
  return { content: format === 'raw' ? str(body) : urlencoded(body), type: form };
}
