import * as os from 'node:os';
import { basename } from 'node:path';
import type { PlainRecord } from '#shared/values/plain.ts';
import { type FactGroup, fact, type Machine } from './machine.ts';

function kernel(machine: Machine): PlainRecord {
  const nodename = os.hostname();
  const hardware = os.machine();
  const bits = process.arch.includes('64') || process.arch === 's390x' ? '64' : '32';
  const intel = /^(x86_64|i[3-6]86)$/.test(hardware);
  return {
    system: os.type(),
    kernel: os.release(),
    kernel_version: os.version(),
    machine: hardware,
    architecture: /^i[3-6]86$/.test(hardware) ? 'i386' : hardware,
    userspace_bits: bits,
    userspace_architecture: intel ? (bits === '64' ? 'x86_64' : 'i386') : undefined,
    nodename,
    hostname: nodename.split('.')[0],
    machine_id: machine.lines('/var/lib/dbus/machine-id')[0] ?? machine.lines('/etc/machine-id')[0],
  };
}

/** The names that the host's own address resolves back to, canonical name first. */
function ownNames(machine: Machine, name: string): string[] {
  const rows = (lines: readonly string[]): string[][] =>
    lines.map((line) => line.replace(/#.*/, '').trim().split(/\s+/));
  const hosts = rows(machine.lines('/etc/hosts'));
  const listed = hosts.find((row) => row.slice(1).some((alias) => alias.toLowerCase() === name.toLowerCase()));
  if (listed) return hosts.find((row) => row[0] === listed[0])?.slice(1) ?? [];
  const ask = (database: string, key: string): string[] =>
    rows([machine.output('getent', database, key) ?? ''])[0] ?? [];
  const [address] = ask('ahosts', name);
  return address ? (machine.output('getent', 'hosts', address)?.split('\n')[0]?.split(/\s+/).slice(1) ?? []) : [];
}

export function qualifiedName(machine: Machine): { fqdn: string; domain: string } {
  const names = ownNames(machine, os.hostname());
  const fqdn = names.find((name) => name.includes('.')) ?? names[0] ?? os.hostname();
  return { fqdn, domain: fqdn.split('.').slice(1).join('.') };
}

export function serviceManager(machine: Machine): string {
  const first = machine.text('/proc/1/comm');
  if (first !== undefined && first !== 'init' && !first.endsWith('sh'))
    return { procd: 'openwrt_init', 'runit-init': 'runit', svscan: 'svc', 'openrc-init': 'openrc' }[first] ?? first;
  const systemctl = machine.which('systemctl') !== undefined;
  if (systemctl && machine.exists('/run/systemd/system')) return 'systemd';
  if (machine.which('initctl') && machine.exists('/etc/init')) return 'upstart';
  if (machine.exists('/sbin/openrc')) return 'openrc';
  if (systemctl && basename(machine.link('/sbin/init') ?? '') === 'systemd') return 'systemd';
  return machine.exists('/etc/init.d') ? 'sysvinit' : 'service';
}

function user(machine: Machine): PlainRecord {
  const { LOGNAME, USER, LNAME, USERNAME } = machine.environment;
  const uid = process.getuid?.();
  const name = LOGNAME || USER || LNAME || USERNAME;
  const accounts = machine.lines('/etc/passwd').map((line) => line.split(':'));
  const account =
    accounts.find((fields) => fields[0] === name) ??
    accounts.find((fields) => fields[2] === String(uid)) ??
    machine.output('getent', 'passwd', String(uid))?.trim().split(':') ??
    [];
  return {
    user_id: name || account[0],
    user_uid: Number(account[2] ?? uid),
    user_gid: Number(account[3] ?? process.getgid?.()),
    user_gecos: account[4],
    user_dir: account[5],
    user_shell: account[6],
    real_user_id: uid,
    effective_user_id: process.geteuid?.(),
    real_group_id: process.getgid?.(),
    effective_group_id: process.getegid?.(),
  };
}

export const PLATFORM: readonly FactGroup[] = [
  {
    subset: 'platform',
    names:
      'system kernel kernel_version machine architecture userspace_bits userspace_architecture nodename hostname machine_id'.split(
        ' ',
      ),
    read: kernel,
  },
  { subset: 'platform', names: ['fqdn', 'domain'], certain: true, read: qualifiedName },
  {
    subset: 'user',
    names:
      'user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id real_group_id effective_group_id'.split(
        ' ',
      ),
    read: user,
  },
  fact('service_mgr', serviceManager),
  fact('env', (machine) => machine.environment),
];
