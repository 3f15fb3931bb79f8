import { str as text } from '#shared/python/repr.ts';
import { Unsupported } from '#shared/source/error.ts';
import type { Host, Request } from '../../host/host.ts';
import { type Args, bool, mapping, path, str, strings } from '../../module/params.ts';

/** What `get_url` and `uri` share. */
export const requestParams = {
  url: str('An http, https or file URL.', { required: true }),
  headers: mapping('More headers for the request.'),
  url_username: str('The user to log in as.', { aliases: ['user', 'username'] }),
  url_password: str("That user's password.", { aliases: ['password'], secret: true }),
  force_basic_auth: bool('Send the login at once, and not only in answer to a 401.', { default: false }),
  use_netrc: bool('Take a login from `~/.netrc` if none is given.', { default: true }),
  use_gssapi: bool('Kerberos is not supported, so this must be false.', { default: false }),
  use_proxy: bool('Honour `http_proxy`, `https_proxy` and `no_proxy`.', { default: true }),
  validate_certs: bool("Verify the server's certificate against the host's authorities.", { default: true }),
  client_cert: path('A certificate to present, in PEM. It may hold its key too.'),
  client_key: path("That certificate's key."),
  ciphers: strings("The TLS ciphers to offer, by OpenSSL's names."),
  http_agent: str('The User-Agent header.', { default: 'ansible-httpget' }),
  decompress: bool('Unpack an answer that the server has compressed with gzip for the transfer.', { default: true }),
  unredirected_headers: strings('Headers to leave out after a redirect.', { default: [] }),
};

/** Asks for a fresh copy if forced, and else only for one that is newer than the file that we have. */
export function freshness(host: Host, force: boolean, file: string | undefined): Record<string, string> {
  if (force) return { 'cache-control': 'no-cache' };
  const stats = file === undefined ? undefined : host.stat(file);
  return stats?.isFile() ? { 'if-modified-since': stats.mtime.toUTCString() } : {};
}

/** The task's own headers outrank `headers`. */
export function requestFrom(
  args: Args<typeof requestParams> & { timeout: number },
  headers: Record<string, string>,
): Request {
  if (args.use_gssapi)
    throw new Unsupported("'use_gssapi' is not supported", { hint: 'Run curl --negotiate for a Kerberos login.' });
  const own = [...(args.headers ?? [])].map(([name, value]) => [text(name).toLowerCase(), text(value)]);
  const { url_username: user, url_password: password = '', force_basic_auth: unasked } = args;
  return {
    url: args.url,
    headers: { 'user-agent': args.http_agent, 'accept-encoding': 'identity', ...headers, ...Object.fromEntries(own) },
    login: user ? { user, password, unasked } : undefined,
    timeoutSeconds: args.timeout,
    unredirectedHeaders: args.unredirected_headers,
    useNetrc: args.use_netrc,
    useProxy: args.use_proxy,
    decompress: args.decompress,
    validateCerts: args.validate_certs,
    clientCert: args.client_cert,
    clientKey: args.client_key,
    ciphers: args.ciphers,
  };
}
