import { expect, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch, towline } from '../support/towline.ts';

const project = (when) =>
  scratch({ hosts: 'web1', 'site.yml': `- hosts: all\n  tasks:\n    - {ping: , when: "${when}"}` });

test('a template that never ends is refused by its line, while the server goes on answering', async () => {
  const server = await startServer();
  await server.run('publish', project('true'));
  const endless = project(`'${'a'.repeat(80)}!' is match('(a+)+$')`);
  const refusals = Promise.all([server.attempt('publish', endless), towline(['check'], { cwd: endless })]);
  let [refused, answers] = [false, 0];
  void refusals.then(() => (refused = true));
  for (; !refused; answers++) expect(await server.status()).toHaveProperty('web1');
  expect(answers).toBeGreaterThan(5);
  for (const { code, stderr } of await refusals)
    expect([code, stderr]).toEqual([1, expect.stringMatching(/site.yml:3:\d+: this takes more than 20 seconds/)]);
  expect(await server.run('publish', project('true'))).toContain('already published');
});
