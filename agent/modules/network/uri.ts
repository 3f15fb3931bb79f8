import { join } from 'node:path';
import { parseJson } from '#shared/python/json.ts';
import type { Value } from '#shared/values/value.ts';
import type { Host, Request, Response } from '../../host/host.ts';
import { ensureAttributes, ensureFile } from '../../module/ensure.ts';
import { fileParams } from '../../module/file-params.ts';
import { defineModule, fail, type Result, type TaskContext } from '../../module/module.ts';
import { type Args, bool, choice, int, listOf, path, raw, str } from '../../module/params.ts';
import { BODY_FORMATS, encodeBody } from './body.ts';
import { describeResponse, fileNameOf, secondsSince } from './download.ts';
import { freshness, requestFrom, requestParams } from './params.ts';

const REDIRECTS = { all: 'all', yes: 'all', none: 'none', no: 'none', safe: 'safe', urllib2: 'browser' } as const;

const params = {
  ...requestParams,
  method: str('The HTTP method.', { default: 'GET' }),
  body: raw("The request's body."),
  body_format: choice('How `body` is encoded.', BODY_FORMATS, { default: 'raw' }),
  src: path('A file to send as the body.'),
  remote_src: bool('Files to send are on the host, not in the project.', { default: false }),
  status_code: listOf(int('The statuses that mean success. -1 stands for no answer.'), { default: [200] }),
  return_content: bool("Put the answer's body in `content`. JSON is always put in `json`.", { default: false }),
  dest: path("A file or folder to save the answer's body in."),
  force: bool('Ask for a fresh copy.', { default: false }),
  follow_redirects: choice(
    '`safe` follows them for GET and HEAD only.',
    ['all', 'no', 'none', 'safe', 'urllib2', 'yes'],
    { default: 'safe' },
  ),
  creates: path('Do nothing if this path exists.'),
  removes: path('Do nothing unless this path exists.'),
  timeout: int('The longest silence, in seconds.', { default: 30 }),
  ca_path: path("The authorities to trust in place of the host's, in PEM."),
  unix_socket: path("A socket to connect to in place of the URL's host."),
  ...fileParams,
};

/** A server must not get to set, by naming a header so, a key that steers the play. */
const RESERVED = /^(_?ansible_|(changed|failed|skipped|unreachable|rc|path|dest|results|warnings|json|content)$)/;

async function prepare(args: Args<typeof params>, host: Host, task: TaskContext): Promise<Request> {
  const method = args.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method)) fail("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
  const locate = async (name: string): Promise<string> => (args.remote_src ? name : task.find('files', name));
  const read = async (name: string): Promise<Buffer> => host.read(await locate(name)) ?? fail(`${name} does not exist`);
  const { content, type } = await encodeBody(args.body, args.body_format, read);
  const file = args.src && (await locate(args.src));
  if (file && !host.exists(file)) fail(`Unable to open source file ${file}`);
  const request = requestFrom(args, {
    ...freshness(host, args.force, args.dest),
    ...(type && { 'content-type': type }),
  });
  return {
    ...request,
    // Only our own Content-Type has the boundary.
    headers: { ...request.headers, ...(args.body_format === 'form-multipart' && { 'content-type': String(type) }) },
    method,
    body: file ? ((args.remote_src ? undefined : await task.decrypt(file)) ?? { file }) : content,
    redirects: REDIRECTS[args.follow_redirects],
    caFile: args.ca_path,
    unixSocket: args.unix_socket,
  };
}

function textOf(host: Host, { file, headers }: Response): string {
  const charset = /charset="?([\w-]+)/i.exec(headers['content-type'] ?? '')?.[1];
  const bytes = host.read(file);
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return String(bytes);
  }
}

function jsonIn(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

function describe(host: Host, response: Response, withContent: boolean): Result {
  const { status, headers, cookies, url, redirected } = response;
  const named = Object.entries(headers).map(([name, value]) => [name.replaceAll('-', '_'), value] as const);
  const isJson = /[/+](json|javascript)\s*(;|,|$)/i.test(headers['content-type'] ?? '');
  const text = withContent || isJson ? textOf(host, response) : '';
  return {
    ...Object.fromEntries(named.filter(([name]) => !RESERVED.test(name))),
    ...(headers.location && URL.canParse(headers.location, url) && { location: new URL(headers.location, url).href }),
    ...(status > 0 &&
      status < 300 && {
        cookies: new Map(cookies),
        cookies_string: [...cookies].map((pair) => pair.join('=')).join('; '),
      }),
    status,
    url,
    redirected,
    msg: describeResponse(response),
    content: withContent ? text : undefined,
    json: isJson ? jsonIn(text) : undefined,
  };
}

export default defineModule({
  name: 'ansible.builtin.uri',
  summary: 'Send an HTTP request and check its answer.',
  unpredictable: true,
  params,
  rules: { exclusive: [['body', 'src']] },

  async *converge(args, host, task) {
    const { creates, removes, status_code: accepted } = args;
    if (creates && host.exists(creates)) return { stdout: `skipped, since '${creates}' exists` };
    if (removes && !host.exists(removes)) return { stdout: `skipped, since '${removes}' does not exist` };
    const request = await prepare(args, host, task);
    const start = Date.now();
    const harmless = request.method === 'GET' || request.method === 'HEAD';
    const { response = await host.fetch(request) } = harmless ? {} : yield { kind: 'request', ...request };
    const result = { ...describe(host, response, args.return_content), elapsed: secondsSince(start), changed: false };
    if (!accepted.includes(response.status)) {
      fail(
        `Status code was ${response.status} and not [${accepted.join(', ')}]: ${describeResponse(response)}`,
        result,
      );
    }
    if (!args.dest || response.status === -1) return result;
    const dest = host.stat(args.dest)?.isDirectory() ? join(args.dest, fileNameOf(response)) : args.dest;
    const options = { ...args, diff: false } as const;
    if (response.status === 304)
      return { ...result, path: dest, changed: yield* ensureAttributes(host, dest, options) };
    yield* ensureFile(host, dest, { file: response.file }, options);
    return { ...result, path: dest, changed: true };
  },
});
