import { join } from 'node:path';
import { Agent } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { certifyAuthority, certifyServer, newTlsKey } from '#server/keys/certificates.ts';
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
