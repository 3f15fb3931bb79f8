import { Machine } from '../../facts/machine.ts';
import { qualifiedName } from '../../facts/platform.ts';
import { ensureFile } from '../../module/ensure.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, str } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';
import { canAskSystemd } from './systemd.ts';

/** A file, and how the name stands in it. */
type Store = readonly [path: string, line: RegExp, format: (name: string) => string];

function alone(path: string): Store {
  return [path, /^([^#\s]\S*).*$/m, (name) => name];
}

/** Ways to keep the name that are not /etc/hostname. */
const FILES: Readonly<Record<string, Store>> = {
  redhat: ['/etc/sysconfig/network', /^HOSTNAME=(.*)$/m, (name) => `HOSTNAME=${name}`],
  openrc: ['/etc/conf.d/hostname', /^hostname="?([^"\n]*)"?$/m, (name) => `hostname="${name}"`],
  sles: alone('/etc/HOSTNAME'),
};

export default defineModule({
  name: 'ansible.builtin.hostname',
  summary: "Set the host's name, now and for later boots.",
  params: {
    name: str('The name.', { required: true }),
    use: choice('Where the name is kept. The default is systemd where it runs, and otherwise /etc/hostname.', [
      'alpine',
      'debian',
      'generic',
      'openrc',
      'redhat',
      'sles',
      'systemd',
    ]),
  },

  async *converge({ name, use }, host) {
    if (!/^\S{1,64}$/.test(name)) fail('name must be one word of at most 64 characters');
    const [path, line, format] = FILES[use ?? ''] ?? alone('/etc/hostname');
    host.manages(path);
    const text = host.readText(path) ?? '';
    const lasting = line.exec(text)?.[1] ?? '';
    const current = host.readText('/proc/sys/kernel/hostname')?.trim();
    const diff = { before: `hostname = ${current === name ? lasting : current}\n`, after: `hostname = ${name}\n` };

    if (lasting !== name || current !== name) {
      if (use === 'systemd' || (path === '/etc/hostname' && use !== 'alpine' && canAskSystemd(host, 'hostnamectl'))) {
        const set = (...kinds: string[]): string[] => [
          program(host, 'hostnamectl'),
          ...kinds,
          'set-hostname',
          '--',
          name,
        ];
        yield* run(set('--pretty', '--static'), { diff });
        yield* run(set('--transient'));
      } else {
        const content = line.test(text) ? text.replace(line, () => format(name)) : `${text}${format(name)}\n`;
        yield* ensureFile(host, path, content, { diff: false, unsafe_writes: true });
        yield* run([program(host, 'hostname'), '--', name], { diff });
      }
    }
    const { fqdn, domain } = qualifiedName(new Machine(host.env));
    return {
      name,
      ansible_facts: {
        ansible_hostname: name.split('.')[0],
        ansible_nodename: name,
        ansible_fqdn: fqdn,
        ansible_domain: domain,
      },
    };
  },
});
