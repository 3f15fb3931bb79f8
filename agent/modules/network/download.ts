import { basename } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import type { Host, Request, Response } from '../../host/host.ts';
import { fail, type Result } from '../../module/module.ts';

/** What Ansible puts in `msg` for an answer. */
export function describeResponse({ status, reason, headers }: Response): string {
  if (status === -1) return `Request failed: <urlopen error ${reason}>`;
  return status < 300 ? `OK (${headers['content-length'] ?? 'unknown'} bytes)` : `HTTP Error ${status}: ${reason}`;
}

/** Fails unless the answer holds the file that was asked for. */
export function requireBody(response: Response, result: Result = {}): Response {
  if (response.status === 200) return response;
  const [said, status_code, url] = [describeResponse(response), response.status, response.url];
  if (status_code === -1) fail(said, { url, ...result });
  return fail(`Request failed: ${url} answered ${status_code} ${response.reason}`, {
    url,
    ...result,
    status_code,
    response: said,
  });
}

/** Fetches a URL into the scratch folder, in check mode too, and gives the file's path. */
export async function download(host: Host, url: string, options: Omit<Request, 'url'> = {}): Promise<string> {
  return requireBody(await host.fetch({ url, headers: { 'user-agent': 'ansible-httpget' }, ...options })).file;
}

export function nameInUrl(url: string): string {
  return basename(
    percentDecoded(
      url
        .replace(/^\w+:\/\/[^/]*|[?#].*/g, '')
        .split('/')
        .at(-1) ?? '',
    ),
  );
}

/** The name that the server gives its answer, else the URL's last part. It never leads out of a folder. */
export function fileNameOf({ headers, url }: Response): string {
  const offered = /\bfilename=(?:"([^"]*)"|([^;\s]*))/i.exec(headers['content-disposition'] ?? '');
  const name = (offered?.[1] ?? offered?.[2] ?? nameInUrl(url)).split('/').at(-1);
  return !name || name === '.' || name === '..' ? 'index.html' : name;
}

export function secondsSince(start: number): number {
  return Math.floor((Date.now() - start) / 1000);
}
