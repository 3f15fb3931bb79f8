import { once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import { Agent } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { certifyAuthority, certifyServer, newTlsKey } from '#server/keys/certificates.ts';
import { feedInPieces } from '#server/keys/feeding.ts';
import { SimulatedHost } from '../../bench/simulated-host.ts';
import { scratch } from '../support/towline.ts';
import { openFleet } from './fleet.ts';

test("with the operator's certificate hosts verify by trust store, and local commands still work", async () => {
  const [authority, key] = [{ name: 'Company CA', key: newTlsKey() }, newTlsKey()];
  const folder = scratch({ key, cert: await certifyServer(key, authority, ['127.0.0.1']) });
  const fleet = await openFleet({ certificate: { cert: join(folder, 'cert'), key: join(folder, 'key') } });
  const invitation = await fleet.invite({ host: 'web1' });
  const line = new Agent({ connect: { ca: await certifyAuthority(authority) } });
  expect([invitation.tls, (await new SimulatedHost('web1', invitation, line).join()).status]).toEqual(['system', 200]);
});

test('plain HTTP works on loopback only', async () => {
  await expect(openFleet({ plainHttp: true, listen: '0.0.0.0:0' })).rejects.toThrow(/loopback only/);
  await expect(openFleet({ url: 'http://towline.example.com' })).rejects.toThrow(/loopback only/);
  const fleet = await openFleet({ plainHttp: true });
  expect([fleet.url.startsWith('http://127.0.0.1:'), (await fleet.request('GET', '/healthz')).status]).toEqual([
    true,
    200,
  ]);
});

test.each([
  ['its connection', {}, [429, 401]],
  ['what the proxy adds', { behindProxy: true, url: 'https://towline.example.com' }, [401, 429]],
])('a stranger is known by %s, whatever else it claims', async (_name, options, expected) => {
  const fleet = await openFleet(options);
  const lines = [2, 3].map(
    (last) => new Agent({ connect: { ca: fleet.login.authority }, localAddress: `127.0.0.${last}` }),
  );
  onTestFinished(() => Promise.all(lines.map((line) => line.destroy())).then(() => {}));
  async function knock(line, forwarded) {
    const headers = { 'x-forwarded-for': forwarded };
    const { statusCode, body } = await line.request({ origin: fleet.url, method: 'GET', path: '/api/v1/me', headers });
    await body.dump();
    return statusCode;
  }
  for (let count = 0; count < 20; count++) await knock(lines[0], `192.0.2.${count}, 198.51.100.1`);
  expect([await knock(lines[0], '198.51.100.2'), await knock(lines[1], '198.51.100.1')]).toEqual(expected);
});

test('a body that comes with the handshake, and that nobody reads, is not taken into memory', async () => {
  const [authority, key] = [{ name: 'CA', key: newTlsKey() }, newTlsKey()];
  const server = createServer({ key, cert: await certifyServer(key, authority, ['127.0.0.1']) });
  feedInPieces(server);
  const ca = await certifyAuthority(authority);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = connectTls({ host: '127.0.0.1', port: server.address().port, ca });
  onTestFinished(() => {
    client.destroy();
    server.close().closeAllConnections();
  });
  const size = 2 ** 21;
  await once(client, 'secureConnect');
  client.write(`PUT / HTTP/1.1\r\nhost: x\r\ncontent-length: ${size}\r\n\r\n${'x'.repeat(size)}`);
  const [request] = await once(server, 'request');
  await sleep(100);
  expect(request.readableLength).toBeLessThan(size / 8);
  expect(Buffer.concat(await request.toArray()).length).toBe(size);
});

test('a connection that never begins its handshake does not keep the server from stopping', async () => {
  const fleet = await openFleet();
  const silent = connect(Number(new URL(fleet.url).port), '127.0.0.1');
  const dropped = once(silent, 'close');
  await once(silent, 'connect');
  await fleet.request('GET', '/healthz');
  await fleet.stop();
  expect(await dropped).toEqual([false]);
});
