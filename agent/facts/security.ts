import type { PlainRecord } from '#shared/values/plain.ts';
import { type Argv, type FactGroup, fact, type Machine } from './machine.ts';

function selinux(machine: Machine): PlainRecord {
  const enforce = machine.text('/sys/fs/selinux/enforce');
  if (enforce === undefined) return { status: 'disabled' };
  const config = machine.text('/etc/selinux/config') ?? '';
  return {
    status: 'enabled',
    policyvers: Number(machine.text('/sys/fs/selinux/policyvers')),
    config_mode: /^SELINUX=(\w+)/m.exec(config)?.[1]?.toLowerCase() ?? 'unknown',
    mode: enforce === '1' ? 'enforcing' : 'permissive',
    type: /^SELINUXTYPE=(\S+)/m.exec(config)?.[1] ?? 'targeted',
  };
}

const CAPSH: Argv = ['capsh', '--print'];

function capabilities(machine: Machine): PlainRecord {
  const current = /^Current: (.*)/m.exec(machine.output(...CAPSH) ?? '')?.[1]?.trim();
  if (current === undefined) return { system_capabilities: 'N/A', system_capabilities_enforced: 'N/A' };
  const all = current === '=ep';
  return {
    system_capabilities: all ? [] : (current.split('=')[1] ?? '').split(',').map((name) => name.trim()),
    system_capabilities_enforced: all ? 'False' : 'True',
  };
}

function hostKey(algorithm: string): FactGroup {
  const name = `ssh_host_key_${algorithm}_public`;
  return {
    subset: 'ssh_pub_keys',
    names: [name, `${name}_keytype`],
    read(machine: Machine): PlainRecord {
      const [type, key] = machine.text(`/etc/ssh/ssh_host_${algorithm}_key.pub`)?.split(/\s+/) ?? [];
      return { [name]: key, [`${name}_keytype`]: type };
    },
  };
}

export const SECURITY: readonly FactGroup[] = [
  fact('selinux', selinux),
  // Roles test this before they use the SELinux parameters, which need no Python here.
  fact('selinux_python_present', () => true, 'selinux'),
  fact('apparmor', (machine) => ({ status: machine.exists('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' })),
  fact('fips', (machine) => machine.text('/proc/sys/crypto/fips_enabled') === '1'),
  {
    subset: 'caps',
    names: ['system_capabilities', 'system_capabilities_enforced'],
    certain: true,
    read: capabilities,
    commands: () => [CAPSH],
  },
  ...['dsa', 'rsa', 'ecdsa', 'ed25519'].map(hostKey),
];
