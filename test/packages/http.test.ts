import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { send } from '#agent/host/http.ts';
import { answerChallenge, netrcLogin } from '#agent/host/http-login.ts';
import { serve, serveTls } from '../support/http.ts';
import { scratch, towline } from '../support/towline.ts';

test('credentials follow a redirect on the same server, and never to another', async () => {
  const seen = [];
  const other = await serve((request, response) => {
    seen.push(request.headers.authorization, request.headers.cookie);
    response.writeHead(401, { 'www-authenticate': 'Basic realm="other"' }).end('other');
  });
  const url = await serve((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(302, { location: request.url === '/' ? '/next' : other, 'set-cookie': 'id=1' }).end();
  });
  const folder = scratch();
  const login = { user: 'Aladdin', password: 'open sesame', unasked: true };
  const { status, file } = await send({ url, login }, { env: {}, scratch: () => folder });
  const basic = 'Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==';
  expect(seen).toEqual([basic, basic, undefined, undefined]);
  expect([status, readFileSync(file, 'utf8')]).toEqual([401, 'other']);
});

test("a server's headers cannot steer the play", async () => {
  const url = await serve((_, response) =>
    response.writeHead(200, { failed: 'yes', skipped: 'yes', changed: 'yes' }).end(),
  );
  const cwd = scratch({
    'site.yml': `[{hosts: all, gather_facts: false, tasks: [uri: {url: '${url}', use_proxy: false}]}]`,
  });
  const { stdout } = await towline(['apply', '-c', 'local', '-i', 'h,', 'site.yml'], { cwd });
  expect(stdout).toMatch(/ok=1 +changed=0 +unreachable=0 +failed=0 +skipped=0/);
});

test.each([
  ['MD5', '8ca523f5e9506fed4657c9700eebdbec'],
  ['SHA-256', '753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1'],
])('the example of RFC 7616 with %s', (algorithm, response) => {
  const challenge = `Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm=${algorithm}, nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v"`;
  const login = { user: 'Mufasa', password: 'Circle of Life' };
  const cnonce = 'f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ';
  expect(answerChallenge(challenge, login, 'GET', '/dir/index.html', cnonce)).toContain(`response="${response}"`);
});

test('netrc gives the machine its own login, and others the default', () => {
  const text =
    '# machine b login x password y\r\nmachine A\r\n login ana password "two words"\r\ndefault login guest password machine\r\n';
  expect(netrcLogin(text, 'a')).toMatchObject({ user: 'ana', password: 'two words' });
  expect(netrcLogin(text, 'b')).toMatchObject({ user: 'guest', password: 'machine' });
});

test('a request follows 10 redirects', async () => {
  const url = await serve((request, response) => {
    const left = Number(request.url.slice(1));
    response.writeHead(left > 0 ? 302 : 200, { location: `/${left - 1}` }).end();
  });
  const follow = (count) => send({ url: `${url}/${count}` }, { env: {}, scratch });
  expect((await follow(10)).status).toBe(200);
  expect(await follow(11)).toMatchObject({ status: -1, reason: 'more than 10 redirects' });
});

test('a server that offers HTTP/2 is spoken to in HTTP/1.1', async () => {
  const { url } = await serveTls((request, response) => response.end(request.httpVersion));
  const { reason, file } = await send({ url, validateCerts: false }, { env: {}, scratch });
  expect([reason, readFileSync(file, 'utf8')]).toEqual(['OK', '1.1']);
});
