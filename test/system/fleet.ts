import { expect } from 'vitest';
import { boot } from './hosts.ts';

export type TestHost = Awaited<ReturnType<typeof boot>>;
export type ServerHost = Awaited<ReturnType<typeof bootServer>>;

export const soon = (read, timeout = 20_000) => expect.poll(read, { timeout, interval: 100 });

function writeAll(host, folder, files) {
  for (const [name, content] of Object.entries(files)) host.write(`${folder}/${name}`, content);
}

/** A host that runs the server under its real unit, and the operator's commands. */
export async function bootServer() {
  const host = await boot('server');
  host.write(
    '/etc/default/towline-server',
    `TOWLINE_SERVER_OPTIONS="--listen 0.0.0.0:7373 --url https://${host.address}:7373"\n`,
  );
  const start = async () => {
    await host.sh(`systemctl restart towline-server
      for try in $(seq 300); do curl -fsk https://localhost:7373/healthz && exit; sleep 0.1; done
      journalctl -u towline-server; exit 1`);
  };
  // The folder is as an earlier command of root's leaves it.
  await host.sh('mkdir -m 700 /var/lib/towline; cp /mnt/product/systemd/towline-server.service /etc/systemd/system/');
  await start().catch(async (error) => {
    await host.down();
    throw error;
  });
  const json = async (command) => JSON.parse((await host.attempt(`towline ${command} --json`)).stdout);
  return {
    ...host,
    start,
    json,
    stop: () => host.sh('systemctl stop towline-server'),
    status: async (name) => (await json('status')).find((row) => row.host === name),
    /** Publishes the project, with these files written over it. */
    publish(files) {
      writeAll(host, '/srv/project', files);
      return host.sh('towline publish --all /srv/project');
    },
  };
}

const INVENTORY = {
  'ansible.cfg': '[defaults]\ninventory = hosts.ini\n',
  'hosts.ini': '[web]\nweb1\nweb2\n',
};

export const NGINX = {
  ...INVENTORY,
  'group_vars/web.yml': 'greeting: hello\n',
  'templates/site.conf.j2':
    'server {\n  listen 8080;\n  return 200 "{{ greeting }} from {{ inventory_hostname }}";\n}\n',
  'site.yml': `
- hosts: web
  become: true
  tasks:
    - name: Install nginx
      apt: { name: nginx }
    - name: Write the site
      template: { src: site.conf.j2, dest: /etc/nginx/conf.d/site.conf, mode: '0644' }
      notify: Reload nginx
    - name: Start nginx
      service: { name: nginx, state: started, enabled: true }
  handlers:
    - name: Reload nginx
      service: { name: nginx, state: reloaded }
`,
};

/** A project of one play on the group `web`. */
export function playbook(body, settings = '') {
  return {
    ...INVENTORY,
    'towline.yml': settings,
    'site.yml': `- hosts: web\n  gather_facts: false\n${body.replace(/^\n/, '')}`,
  };
}

export const localStatus = async (host) => JSON.parse(await host.sh('towline agent status --json'));

/** Publishes, and waits until a resident agent has converged on it. */
export async function rollOut(server, host, files) {
  const { attempted } = await localStatus(host);
  await server.publish(files);
  await soon(() => localStatus(host), 60_000).toSatisfy(
    (now) => now.attempted !== attempted && now.status === 'converged',
  );
}
