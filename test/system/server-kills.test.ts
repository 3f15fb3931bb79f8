import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sqliteFile } from '#server/folder.ts';
import { spawnTowline, startServer } from '../support/server.ts';
import { scratch } from '../support/towline.ts';
import { Postgres } from './postgres.ts';

let postgres: Postgres;
beforeAll(() => {
  postgres = new Postgres();
});
afterAll(() => postgres.remove());

const DATABASES = [
  ['SQLite', () => []],
  ['PostgreSQL', () => ['--database', postgres.newDatabase()]],
];

test.each(DATABASES)(
  'on %s, a server that is killed during a publish keeps one whole revision or the other',
  async (_name, database) => {
    const args = database();
    const out = join(scratch(), 'out');
    const project = (word) =>
      scratch({
        ...Object.fromEntries(
          Array.from({ length: 60 }, (_, n) => [`files/${n}`, randomBytes(50_000).toString('hex')]),
        ),
        'files/word': word,
        'inventory.ini': 'web1\n',
        'site.yml': `- hosts: all\n  tasks: [copy: { src: word, dest: ${out} }]\n`,
      });
    let server = await startServer(args);
    const agent = await server.enrol('web1');
    const started = Date.now();
    await server.run('publish', project('first'));
    const takes = Date.now() - started;

    let [held, interrupted] = ['first', 0];
    for (const share of [0, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95]) {
      const [word, folder] = [`at ${share}`, project(`at ${share}`)];
      const publishing = server.attempt('publish', folder);
      await sleep(takes * share);
      await server.stop('SIGKILL');
      const { code, stderr } = await publishing;
      if (code !== 0) {
        interrupted++;
        expect(stderr).toMatch(/^\[ERROR\]: The server at .* cannot be reached.*\n$/m);
      }
      server = await startServer(args, server);
      expect((await agent.once()).code).toBe(0);
      expect(code === 0 ? [word] : [held, word]).toContain(readFileSync(out, 'utf8'));

      await server.run('publish', folder);
      await agent.once();
      held = readFileSync(out, 'utf8');
      expect(held).toBe(word);
    }
    expect(interrupted).toBeGreaterThan(0);
  },
);

/** Makes the server kill itself as it prepares or sends a statement that matches KILL_AT. */
const KILLER = `
const { DatabaseSync } = require('node:sqlite');
for (const [{ prototype }, method] of [[DatabaseSync, 'prepare'], [require('node:net').Socket, 'write']]) {
  const original = prototype[method];
  prototype[method] = function (text, ...rest) {
    if (new RegExp(process.env.KILL_AT).test(text)) process.kill(process.pid, 'SIGKILL');
    return original.call(this, text, ...rest);
  };
}`;

describe.each(DATABASES)('on %s', (name, database) => {
  test.each([
    'create table "runs"',
    'create unique index',
    'insert into "kysely_migration" ',
    'insert into "operators"|insert into "settings"',
  ])('a server that is killed in its migration, at %s, starts next time', async (KILL_AT) => {
    const [folder, args] = [scratch(), database()];
    const NODE_OPTIONS = `--require ${scratch({ 'killer.cjs': KILLER })}/killer.cjs`;
    const killed = spawnTowline(['server', '--listen', '127.0.0.1:0', ...args], {
      TOWLINE_SERVER_DIR: folder,
      KILL_AT,
      NODE_OPTIONS,
    });
    expect(await killed.exited).toEqual([null, 'SIGKILL']);
    const server = await startServer(args, { folder });
    await server.enrol('web1');
    await server.stop();
    if (name === 'SQLite')
      expect(new DatabaseSync(sqliteFile(folder)).prepare('pragma integrity_check').get().integrity_check).toBe('ok');
  });
});
