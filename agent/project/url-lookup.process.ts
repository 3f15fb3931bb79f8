import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { choose } from '#shared/filters/arguments.ts';
import { Options } from '#shared/lookups/options.ts';
import { parseJson } from '#shared/python/json.ts';
import { toFloat } from '#shared/python/numbers.ts';
import { str } from '#shared/python/repr.ts';
import { expectDict } from '#shared/python/types.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { send } from '../host/http.ts';
import type { Request } from '../host/request.ts';

// Makes the `url` lookup's request. Its options come on standard input, and the body goes to standard output.

const REDIRECTS = { urllib2: 'browser', all: 'all', yes: 'all', safe: 'safe', none: 'none', no: 'none' } as const;

function requestFor(options: Options): Request {
  const list = (name: string): string[] | undefined =>
    options.value(name) ? [options.value(name) ?? []].flat().map(str) : undefined;
  const headers = Array.from(expectDict(options.value('headers') ?? new Map(), 'headers'), (header) => header.map(str));
  const user = options.text('username');
  return {
    url: options.text('url') ?? '',
    headers: {
      'User-Agent': options.text('http_agent') ?? 'ansible-httpget',
      ...(options.flag('force') && { 'Cache-Control': 'no-cache' }),
      ...Object.fromEntries(headers),
    },
    login: user
      ? { user, password: options.text('password') ?? '', unasked: options.flag('force_basic_auth') }
      : undefined,
    timeoutSeconds: toFloat(options.value('timeout') ?? 10),
    redirects: choose(REDIRECTS, options.text('follow_redirects') ?? 'urllib2', 'follow_redirects'),
    unredirectedHeaders: list('unredirected_headers'),
    useNetrc: options.flag('use_netrc', true),
    useProxy: options.flag('use_proxy', true),
    validateCerts: options.flag('validate_certs', true),
    unixSocket: options.text('unix_socket'),
    caFile: options.text('ca_path'),
    ciphers: list('ciphers'),
  };
}

async function fetchBody(folder: string): Promise<void> {
  const request = requestFor(new Options(expectDict(parseJson(readFileSync(0, 'utf8')), 'the options')));
  const { status, reason, url, file } = await send(request, {
    env: process.env as Record<string, string>,
    scratch: () => folder,
  });
  if (status < 200 || status >= 300)
    throw new TowlineError(`could not get ${url}: ${status < 0 ? '' : `${status} `}${reason}`);
  process.stdout.write(readFileSync(file));
}

const folder = mkdtempSync(join(tmpdir(), 'towline-url-'));
fetchBody(folder)
  .catch((error) => {
    process.stderr.write(messageOf(error));
    process.exitCode = 1;
  })
  .finally(() => rmSync(folder, { recursive: true }));
