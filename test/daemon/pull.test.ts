import { randomBytes, X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Client, Refusal, Unavailable } from '#agent/daemon/client.ts';
import { downloadMissing } from '#agent/daemon/download.ts';
import { storedIdentity } from '#agent/daemon/identity.ts';
import { storedManifest } from '#agent/daemon/job.ts';
import { layProject } from '#agent/daemon/project-folder.ts';
import { pull } from '#agent/daemon/pull.ts';
import { TowlineError } from '#shared/source/error.ts';
import { decodeData } from '#shared/wire/codec.ts';
import { hashOf } from '#shared/wire/content.ts';
import { formatJoinString, parseJoinString } from '#shared/wire/enrolment.ts';
import { signDocument } from '#shared/wire/signed.ts';
import { fuzz } from '../support/fuzz.ts';
import { serveTls } from '../support/http.ts';
import { agentOf, contentOf, manifestOf, newKeys, stateFolder, TREE } from './support.ts';

async function servedAgent() {
  const keys = newKeys();
  const served = { answer: undefined, blob: TREE };
  const agent = await agentOf((request, response) => {
    response.end(request.url.includes('/blobs/') ? served.blob : JSON.stringify(served.answer));
  }, keys);
  const sign = (fields, key = keys.privateKey) => ({
    manifest: signDocument('manifest', manifestOf(fields), key),
    handOvers: [],
  });
  const offer = (answer) => {
    served.answer = answer;
    return pull(agent.client, 0);
  };
  return { ...agent, keys, served, sign, offer };
}

describe('a manifest', () => {
  test('is refused if it is signed by another key, is for another host, or is older than the one held', async () => {
    const { sign, offer } = await servedAgent();
    await offer(sign({ sequence: 5 }));
    await expect(offer(sign({ sequence: 6 }, newKeys().privateKey))).rejects.toThrow(/signature/);
    await expect(offer(sign({ sequence: 6, host: 'db1' }))).rejects.toThrow(/for db1/);
    await expect(offer(sign({ sequence: 4 }))).rejects.toThrow(/lower/);
    expect(storedManifest.read()).toEqual(manifestOf({ sequence: 5 }));
  });

  test('is not stored while a blob of it is wrong', async () => {
    const { sign, offer, served } = await servedAgent();
    await offer(sign({ sequence: 5 }));
    served.blob = 'something else';
    await expect(offer(sign({ sequence: 6, content: contentOf('{}') }))).rejects.toThrow(/does not match/);
    expect(storedManifest.read().sequence).toBe(5);
  });

  test('is taken under new keys only after a hand-over that the old key signed', async () => {
    const { sign, offer, keys } = await servedAgent();
    const next = newKeys(2);
    const answer = (signer) => ({
      ...sign({}, next.privateKey),
      handOvers: [signDocument('hand-over', next.trust, signer)],
    });
    await expect(offer(answer(next.privateKey))).rejects.toThrow(/signature/);
    expect(storedIdentity.read().trust).toEqual(keys.trust);
    await offer(answer(keys.privateKey));
    expect(storedIdentity.read().trust).toEqual(next.trust);
    await expect(offer(sign({ sequence: 6 }))).rejects.toThrow(/signature/);
  });

  test('cannot put a file outside the project', () => {
    stateFolder();
    const files = [{ path: '../identity.json', hash: hashOf(''), size: 0, mode: 0o644 }];
    expect(() => layProject('t', { files, folders: [] })).toThrow(/outside the project/);
  });
});

describe('damaged input', () => {
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.string({ maxLength: 3 }));
  const edited = (text, [at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut);
  const clearly = async (work) => {
    try {
      await work();
    } catch (error) {
      expect(error).toBeInstanceOf(TowlineError);
    }
  };

  test('in an answer gives a clear error, and never a manifest that was not signed', async () => {
    const { sign, offer } = await servedAgent();
    const good = sign({});
    const { payload, signature } = good.manifest;
    const document = fc.record({ payload: fc.oneof(fc.string(), fc.json()), signature: fc.string() });
    const answers = fc.oneof(
      fc.jsonValue(),
      edit.map((change) => ({ ...good, manifest: { signature, payload: edited(payload, change) } })),
      edit.map((change) => ({ ...good, manifest: { payload, signature: edited(signature, change) } })),
      fc.array(document, { minLength: 1 }).map((handOvers) => ({ ...good, handOvers })),
    );
    const check = async (answer) => {
      await clearly(() => offer(answer));
      expect([undefined, manifestOf()]).toContainEqual(storedManifest.read());
    };
    await fuzz(fc.property(answers, check), 200);
  });

  test('in a join string or a value gives a clear error', async () => {
    const text = formatJoinString({
      url: 'https://a.example',
      tls: 'pinned',
      trust: newKeys().trust,
      secret: 's',
      host: 'web1',
    });
    await fuzz(
      fc.property(edit, (change) => clearly(() => parseJoinString(edited(text, change)))),
      300,
    );
    const tags = fc.constantFrom('dict', 'list', 'tuple', 'int', 'float', 'object', 'template', 'secret', 'withheld');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.jsonValue({ maxDepth: 1 }),
        fc.array(tie('value'), { maxLength: 4 }),
        fc.dictionary(tags, tie('value'), { maxKeys: 2 }),
      ),
    }));
    await fuzz(
      fc.property(value, (encoded) => clearly(() => decodeData(encoded))),
      1000,
    );
  });
});

describe('a download', () => {
  const bytes = randomBytes(300_000);
  const wanted = (folder) => [{ hash: hashOf(bytes), size: bytes.length, route: '/blob', path: join(folder, 'blob') }];

  test.each([
    ['is cut', (response) => response.destroy()],
    ['stalls', () => {}],
  ])('that %s leaves no file, and the next try asks only for the rest', async (_, breakOff) => {
    const starts = [];
    const agent = await agentOf((request, response) => {
      const from = Number(/\d+/.exec(request.headers.range ?? '0')[0]);
      starts.push(from);
      response.writeHead(from ? 206 : 200, { 'content-length': bytes.length - from });
      if (from) response.end(bytes.subarray(from));
      else response.write(bytes.subarray(0, 100_000), () => setTimeout(() => breakOff(response), 100));
    });
    const client = new Client(agent.client.identity, 500);
    await expect(downloadMissing(client, wanted(agent.folder))).rejects.toBeInstanceOf(Unavailable);
    expect(existsSync(join(agent.folder, 'blob'))).toBe(false);
    await downloadMissing(client, wanted(agent.folder));
    expect(readFileSync(join(agent.folder, 'blob')).equals(bytes)).toBe(true);
    expect(starts[1]).toBeGreaterThan(0);
  });

  test('that is longer than the manifest says is stopped and thrown away', async () => {
    const { client, folder } = await agentOf((_, response) => response.end(Buffer.concat([bytes, bytes])));
    await expect(downloadMissing(client, wanted(folder))).rejects.toThrow(/does not match/);
    expect(readdirSync(folder)).toEqual(['identity.json']);
  });
});

test("the server's own 4xx is final, and a proxy's or an overload is not", async () => {
  const { client } = await agentOf((request, response) => {
    const [, status, body] = request.url.split('/');
    response.writeHead(Number(status), { 'retry-after': '7' }).end(body === 'own' ? '{"error":"no"}' : '<html>');
  });
  await expect(client.call('/400/own')).rejects.toBeInstanceOf(Refusal);
  for (const route of ['/404/proxy', '/429/own', '/503/own']) {
    await expect(client.call(route)).rejects.toMatchObject({ retryAfterMs: 7000 });
  }
  await expect(client.call('/200/portal')).rejects.toBeInstanceOf(Unavailable);
});

test("a reverse proxy's offer of HTTP/2 is declined", async () => {
  const { url, ca } = await serveTls((request, response) => response.end(JSON.stringify(request.httpVersion)));
  const trust = { ...newKeys().trust, authority: new X509Certificate(ca).raw.toString('base64') };
  const client = new Client({ url, tls: 'pinned', trust, host: 'web1', credential: 'c' });
  expect(await client.call('/')).toBe('1.1');
  client.reconnect();
});
