import { once } from 'node:events';
import { createServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { onTestFinished } from 'vitest';
import { certifyAuthority, certifyServer, newTlsKey } from '#server/keys/certificates.ts';

/** Answers on loopback until the test ends, and gives its address. */
export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** The same over TLS, with HTTP/2 on offer, as a reverse proxy has it. Also gives the certificate of its authority. */
export async function serveTls(handler) {
  const [authority, key] = [{ name: 'Test', key: newTlsKey() }, newTlsKey()];
  const cert = await certifyServer(key, authority, ['127.0.0.1']);
  const server = createSecureServer({ key, cert, allowHTTP1: true }, handler).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { url: `https://127.0.0.1:${server.address().port}`, ca: await certifyAuthority(authority) };
}
