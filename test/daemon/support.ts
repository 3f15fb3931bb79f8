import { generateKeyPairSync } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { Client } from '#agent/daemon/client.ts';
import { storedIdentity } from '#agent/daemon/identity.ts';
import { log } from '#agent/daemon/log.ts';
import { hashOf } from '#shared/wire/content.ts';
import { DEFAULT_SCHEDULE } from '#shared/wire/manifest.ts';
import { publicKeyText } from '#shared/wire/signed.ts';
import { serve } from '../support/http.ts';
import { scratch } from '../support/towline.ts';

log.level = 'silent';

/** Gives the code under test an empty state folder. */
export function stateFolder() {
  const folder = scratch();
  vi.stubEnv('TOWLINE_AGENT_DIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

export function newKeys(serial = 1) {
  const { privateKey } = generateKeyPairSync('ed25519');
  return { privateKey, trust: { serial, signingKey: publicKeyText(privateKey), authority: '' } };
}

/** An agent that has joined a server which answers as `handle` says: for the faults that the real one does not have. */
export async function agentOf(handle, { trust } = newKeys()) {
  const folder = stateFolder();
  const identity = {
    url: await serve(handle),
    tls: 'pinned',
    trust,
    host: 'web1',
    credential: 'c'.repeat(43),
  };
  storedIdentity.write(identity);
  return { folder, client: new Client(identity) };
}

export const TREE = JSON.stringify({ files: [], folders: [] });

export function contentOf(run = TREE, peers = TREE) {
  const same = hashOf(TREE);
  return {
    run: hashOf(run),
    tree: same,
    catalogue: same,
    inventory: same,
    layers: [],
    secrets: same,
    peers: hashOf(peers),
  };
}

export function manifestOf(fields = {}) {
  const idle = { idle: null, pause: null, converge: null, plan: null, rotate: null };
  return {
    protocol: 1,
    host: 'web1',
    sequence: 5,
    revision: 'r1',
    content: contentOf(),
    schedule: DEFAULT_SCHEDULE,
    ...idle,
    ...fields,
  };
}
