import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch } from '../support/towline.ts';

test('hosts take turns at a throttled task, and at that task alone', async () => {
  const [server, out] = [await startServer(), scratch()];
  const agents = await Promise.all(['web1', 'web2'].map((host) => server.enrol(host)));
  const meet = (place) =>
    `shell: touch ${out}/${place}-{{ inventory_hostname }}; timeout 30 sh -c 'until ls ${out}/${place}-web1 ${out}/${place}-web2; do sleep 0.1; done'`;
  const site = `- hosts: all
  gather_facts: false
  tasks:
    - ${meet('before')}
    - shell: echo in >> ${out}/log; sleep 1; echo out >> ${out}/log
      throttle: 1
    - ${meet('after')}
`;
  await server.run('publish', '--all', scratch({ 'inventory.ini': 'web[1:2]\n', 'site.yml': site }));
  expect(await Promise.all(agents.map((agent) => agent.once()))).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(readFileSync(join(out, 'log'), 'utf8')).toBe('in\nout\nin\nout\n');
});
