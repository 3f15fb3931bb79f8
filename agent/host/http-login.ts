import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import type { Login, Request } from './request.ts';

/** The login that the task gives, else the one in its URL, else the one in `.netrc`. */
export function loginFor(request: Request, url: URL, env: Readonly<Record<string, string>>): Login | undefined {
  if (request.login) return request.login;
  if (url.username) {
    return { user: percentDecoded(url.username), password: percentDecoded(url.password), unasked: true };
  }
  const netrc = env.NETRC ?? join(env.HOME ?? '/root', '.netrc');
  if (request.useNetrc === false || !existsSync(netrc)) return undefined;
  return netrcLogin(readFileSync(netrc, 'utf8'), url.hostname);
}

export function netrcLogin(text: string, machine: string): Login | undefined {
  const entries = new Map<string, Map<string, string>>();
  const tokens = (text.replace(/^\s*#.*/gm, '').match(/"(?:\\.|[^"\\])*"|\S+/g) ?? [])
    .map((token) => (token.startsWith('"') ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token))
    .values();
  let entry = new Map<string, string>();
  for (const token of tokens) {
    if (token === 'machine' || token === 'default') {
      entry = new Map();
      entries.set(token === 'default' ? '' : (tokens.next().value ?? '').toLowerCase(), entry);
    } else if (['login', 'password', 'account'].includes(token)) entry.set(token, tokens.next().value ?? '');
  }
  const found = entries.get(machine) ?? entries.get('');
  const [user, password] = [found?.get('login'), found?.get('password')];
  return user && password ? { user, password, unasked: true } : undefined;
}

export function basic({ user, password }: Login): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/** The Authorization header that answers a 401, by RFC 7616 or RFC 7617; nothing for any other scheme. */
export function answerChallenge(
  challenge: string,
  login: Login,
  method: string,
  uri: string,
  cnonce: string = randomBytes(16).toString('hex'),
): string | undefined {
  if (!/(^|,\s*)digest\s/i.test(challenge)) return /(^|,\s*)basic\b/i.test(challenge) ? basic(login) : undefined;
  const field = (name: string): string | undefined => {
    const found = new RegExp(`[\\s,]${name}=(?:"([^"]*)"|([^\\s,]*))`, 'i').exec(challenge);
    return found?.[1] ?? found?.[2];
  };
  const [realm, nonce, opaque, algorithm] = ['realm', 'nonce', 'opaque', 'algorithm'].map(field);
  const hash = (...parts: (string | undefined)[]): string =>
    createHash(algorithm ?? 'md5')
      .update(parts.join(':'))
      .digest('hex');
  const counted = field('qop') === undefined ? [] : ['00000001', cnonce, 'auth'];
  const response = hash(hash(login.user, realm, login.password), nonce, ...counted, hash(method, uri));
  const quoted = Object.entries({ username: login.user, realm, nonce, uri, response, opaque })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}="${value}"`);
  if (algorithm) quoted.push(`algorithm=${algorithm}`);
  if (counted.length > 0) quoted.push('qop=auth', 'nc=00000001', `cnonce="${cnonce}"`);
  return `Digest ${quoted.join(', ')}`;
}
