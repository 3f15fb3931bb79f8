// Times how long it takes to work out every host's share of a large fleet. Usage: node bench/scoping.ts [HOSTS]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LAUNCHER } from '#shared/program.ts';
import { encrypt } from '#shared/vault/cipher.ts';
import { lines, writeTree } from './measure.ts';

const HOSTS = Number(process.argv[2] ?? 10_000);
const [KINDS, SITES, TASKS] = [10, 10, 30];
const folder = mkdtempSync(join(tmpdir(), 'towline-bench-'));

function write(path: string, content: string): void {
  writeTree(folder, { [path]: content });
}

function writeRole(name: string): void {
  write(
    `roles/${name}/defaults/main.yml`,
    lines(TASKS, (n) => `${name}_${n}: "{{ site }}-{{ secret_${name} }}"`),
  );
  const task = (n: number): string => {
    const when = ['', 'ansible_os_family == "Debian"', 'site != "s0"', '', '', '', '', '', '', 'port > 1000'][n % 10];
    return `- {template: {src: t${n}.j2, dest: /etc/${name}${n}}, when: [${when && `'${when}'`}]}`;
  };
  write(`roles/${name}/tasks/main.yml`, lines(TASKS, task));
  for (let n = 0; n < TASKS; n++)
    write(`roles/${name}/templates/t${n}.j2`, `{{ ${name}_${n} }} {{ port }} {{ inventory_hostname }}`);
}

const roles = ['common', ...Array.from({ length: KINDS }, (_, kind) => `k${kind}`)];
const members = (belongs: (host: number) => boolean, more: (host: number) => string): string =>
  lines(HOSTS, (host) => (belongs(host) ? `h${host}${more(host)}` : '')).replace(/\n+/g, '\n');
write(
  'hosts',
  lines(
    KINDS,
    (kind) =>
      `[k${kind}]\n${members(
        (host) => host % KINDS === kind,
        (host) => ` port=${host}`,
      )}`,
  ) +
    lines(
      SITES,
      (site) =>
        `[s${site}]\n${members(
          (host) => Math.floor(host / KINDS) % SITES === site,
          () => '',
        )}[s${site}:vars]\nsite=s${site}`,
    ),
);
const secrets = Buffer.from(lines(roles.length, (role) => `secret_${roles[role]}: value${role}`));
write('group_vars/all/vault.yml', encrypt(secrets, { label: 'default', password: Buffer.from('bench') }));
write('password', 'bench');
for (const role of roles) writeRole(role);
write('roles/k0/templates/t0.j2', '{% for h in groups.k1 %}{{ hostvars[h].port }}{% endfor %}');
write(
  'site.yml',
  `- {hosts: all, roles: [common]}\n${lines(KINDS, (kind) => `- {hosts: k${kind}, roles: [k${kind}]}`)}`,
);

const began = performance.now();
const report = execFileSync(process.execPath, [LAUNCHER, 'check', '--vault-password-file', 'password'], {
  cwd: folder,
});
process.stdout.write(`${report}${((performance.now() - began) / 1000).toFixed(1)} s\n`);
rmSync(folder, { recursive: true });
