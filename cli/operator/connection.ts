import { request as plainRequest } from 'node:http';
import { type RequestOptions, request as secureRequest } from 'node:https';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { readWhole } from '#agent/host/whole-file.ts';
import { type Login, localLoginFile, SYSTEM_FOLDER, serverFolder } from '#server/folder.ts';
import { API, CHANGE_SECONDS } from '#server/routes/operation.ts';
import type { Page } from '#server/routes/shapes.ts';
import { xdgFolder } from '#shared/folders.ts';
import { replacePrivateFile } from '#shared/private-file.ts';
import { TowlineError } from '#shared/source/error.ts';
import { fingerprintOf, parseOperatorToken, USER_HEADER } from '#shared/wire/operator-token.ts';
import { AGENT_HEADERS } from '#shared/wire/protocol.ts';
import { readStream } from '../input.ts';

type Query = Readonly<Record<string, string | number | undefined>>;

/** How long the server may keep silent. */
const SILENCE_MS = { reading: 60_000, changing: CHANGE_SECONDS * 1000 };
const CONNECT_MS = 15_000;
const PAGE_SIZE = 1000;
const MOST_MEBIBYTES = 256;

interface Reply {
  readonly status: number;
  readonly body: string;
  /** Whether it names a version of Towline. */
  readonly marked: boolean;
}

function exchange(url: string, options: RequestOptions, body?: string | Readable): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const request = (url.startsWith('https:') ? secureRequest : plainRequest)(
      url,
      { ...options, timeout: CONNECT_MS },
      (response) =>
        readStream(response, 'its answer', MOST_MEBIBYTES).then(
          (read) =>
            resolve({
              status: response.statusCode ?? 0,
              body: read.toString(),
              marked: AGENT_HEADERS.version in response.headers,
            }),
          fail,
        ),
    );
    function fail({ message, code }: NodeJS.ErrnoException): void {
      reject(new TowlineError(`The server at ${new URL(url).origin} cannot be reached: ${message || code}`));
    }
    request.on('error', fail).on('timeout', () => request.destroy(new Error('it does not answer')));
    // This takes effect once the connection is made.
    request.setTimeout(SILENCE_MS[body === undefined ? 'reading' : 'changing']);
    if (typeof body === 'object') body.on('error', (error) => request.destroy(error)).pipe(request);
    else request.end(body);
  });
}

/** Nothing if it is not in the server's own form. */
function understand({ status, body, marked }: Reply): { error?: string; hint?: string } | undefined {
  try {
    const answer = body.startsWith('{') ? JSON.parse(body) : undefined;
    return (status < 300 ? marked : typeof answer?.error === 'string') ? answer : undefined;
  } catch {
    return undefined;
  }
}

/** The operators' API of one server. */
export class Connection {
  readonly login: Login;

  constructor(login: Login) {
    this.login = login;
  }

  get<Answer>(path: string, query: Query = {}): Promise<Answer> {
    const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, String(value)]],
    );
    return this.call('GET', `${path}?${new URLSearchParams(given)}`, {});
  }

  send<Answer>(method: 'POST' | 'PUT' | 'DELETE', path: string, body: object = {}): Promise<Answer> {
    const json = JSON.stringify(body);
    return this.call(
      method,
      path,
      { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) },
      json,
    );
  }

  upload(path: string, content: Readable): Promise<void> {
    return this.call('PUT', path, { 'content-type': 'application/octet-stream' }, content);
  }

  /** The items of all pages, or the first so many. */
  async list<Item>(path: string, query: Query = {}, most: number = Number.POSITIVE_INFINITY): Promise<Item[]> {
    const items: Item[] = [];
    let after: string | undefined;
    do {
      const page = await this.get<Page<Item>>(path, {
        ...query,
        after,
        limit: Math.min(PAGE_SIZE, most - items.length),
      });
      items.push(...page.items);
      after = page.next ?? undefined;
    } while (after !== undefined && items.length < most);
    return items;
  }

  private async call<Answer>(method: string, path: string, more: Query, content?: string | Readable): Promise<Answer> {
    const { url, token, authority, servername } = this.login;
    const user = encodeURIComponent(process.env.SUDO_USER ?? process.env.USER ?? '');
    const headers = { ...more, authorization: `Bearer ${token}`, [USER_HEADER]: user };
    // Towline's own CA signs for this server alone, so its name needs no check.
    const trust = authority ? { ca: authority, servername, checkServerIdentity: anyName } : {};
    const reply = await exchange(url + API + path, { method, headers, ...trust }, content);
    const answer = understand(reply);
    if (!answer)
      throw new TowlineError(`${url} answered with status ${reply.status}, and not as a Towline server does`);
    if (reply.status >= 300) throw new TowlineError(String(answer.error), { hint: answer.hint });
    return answer as Answer;
  }
}

function anyName(): undefined {
  return undefined;
}

/** If the token pins a CA, that is fetched first, with nothing secret sent, and believed only if it matches. */
export async function loginWith(address: string, token: string): Promise<Login> {
  const { parseServerUrl } = await import('#server/address.ts');
  const url = parseServerUrl(address.includes('://') ? address : `https://${address}`);
  const parsed = parseOperatorToken(token);
  if (!parsed)
    throw new TowlineError("This is not an operator's token", {
      hint: "Make one with 'towline token --operator NAME'.",
    });
  if (!parsed.fingerprint || url.startsWith('http:')) return { url, token: token.trim() };
  const { body } = await exchange(`${url}/authority.pem`, { rejectUnauthorized: false, agent: false });
  const offered = body.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const authority = offered.find((certificate) => fingerprintOf(certificate) === parsed.fingerprint);
  if (!authority) throw new TowlineError(`${url} is not the server that this token is for`);
  return { url, token: token.trim(), authority };
}

export function storedLoginFile(): string {
  return join(xdgFolder('XDG_CONFIG_HOME', '.config'), 'login.json');
}

export function storeLogin(login: Login): void {
  replacePrivateFile(storedLoginFile(), JSON.stringify(login), { flush: true });
}

export function readLogin(file: string): Login | undefined {
  try {
    const login = JSON.parse(readWhole(file).toString());
    if (!URL.canParse(login?.url) || !/^https?:/.test(login.url) || !parseOperatorToken(String(login.token)))
      throw new SyntaxError('no address or token');
    return login;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof TowlineError)
      throw new TowlineError(`${file} is damaged`, { hint: "Run 'towline login' again." });
    return undefined;
  }
}

/** The environment's server, or that of `towline login`, or the one on this machine. */
export async function connect(): Promise<Connection> {
  const { TOWLINE_URL: url, TOWLINE_TOKEN: token, TOWLINE_SERVER_DIR: chosen } = process.env;
  if (url && token) return new Connection(await loginWith(url, token));
  if (url || token) throw new TowlineError('TOWLINE_URL and TOWLINE_TOKEN must both be set');
  const own = localLoginFile(serverFolder());
  const login = (chosen ? [own] : [storedLoginFile(), own, localLoginFile(SYSTEM_FOLDER)]).map(readLogin).find(Boolean);
  if (login) return new Connection(login);
  throw new TowlineError('No server is known', {
    hint: "Start one with 'towline server'. If it runs here as a service, use sudo; if elsewhere, 'towline login URL'.",
  });
}
