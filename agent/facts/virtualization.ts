import type { PlainRecord } from '#shared/values/plain.ts';
import { dmi } from './hardware.ts';
import type { FactGroup, Machine } from './machine.ts';

/** Ansible leaves a paravirtual Xen guest out of its list of technologies. */
type Sign = readonly [technology: string, role: 'guest' | 'host', unlisted?: true];

/** A technology, and the DMI field that shows a guest of it. The first match names the type. */
const FIRMWARE: readonly (readonly [technology: string, file: string, pattern: RegExp])[] = [
  ['kvm', 'product_name', /^(KVM|KVM Server|Bochs|AHV)$/],
  ['oVirt', 'sys_vendor', /^oVirt$/],
  ['RHV', 'product_family', /^RHV$/],
  ['RHEV', 'product_name', /^RHEV Hypervisor$/],
  ['VMware', 'product_name', /^VMware/],
  ['openstack', 'product_name', /^OpenStack (Compute|Nova)$/],
  ['xen', 'bios_vendor', /^Xen$/],
  ['virtualbox', 'bios_vendor', /^innotek GmbH$/],
  ['kvm', 'bios_vendor', /^(Amazon EC2|DigitalOcean|Hetzner)$/],
  ['kvm', 'sys_vendor', /^(QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/],
  ['KubeVirt', 'sys_vendor', /^KubeVirt$/],
  ['VirtualPC', 'sys_vendor', /^Microsoft Corporation$/],
  ['parallels', 'sys_vendor', /^Parallels /],
  ['openstack', 'sys_vendor', /^OpenStack Foundation$/],
];

function* containers(machine: Machine): Generator<string> {
  const groups = machine.text('/proc/1/cgroup') ?? '';
  if (/\/docker(\/|-[\da-f]+\.scope)/.test(groups)) yield 'docker';
  if (/\/lxc\/|\/machine\.slice\/machine-lxc/.test(groups)) yield 'lxc';
  if (groups.includes('/system.slice/containerd.service')) yield 'containerd';
  const declared = /(?:^|\0)container=([^\0]+)/.exec(machine.text('/proc/1/environ') ?? '')?.[1];
  if (declared) yield /^(lxc|podman)/.exec(declared)?.[1] ?? 'container';
  if (machine.exists('/proc/vz') && !machine.exists('/proc/lve') && !machine.exists('/proc/bc')) yield 'openvz';
  yield* machine.lines('/run/systemd/container');
  if (machine.exists('/.dockerenv') || machine.exists('/.dockerinit')) yield 'docker';
}

/** From the innermost layer outwards. */
function* signs(machine: Machine): Generator<Sign> {
  const inside = [...containers(machine)];
  for (const technology of inside) yield [technology, 'guest'];
  if (inside.length > 0) yield ['container', 'guest'];
  if (machine.exists('/proc/bc') && !machine.exists('/proc/lve')) yield ['openvz', 'host'];
  if (machine.exists('/proc/xen'))
    yield machine.text('/proc/xen/capabilities')?.includes('control_d') ? ['xen', 'host'] : ['xen', 'guest', true];
  for (const [technology, file, pattern] of FIRMWARE)
    if (pattern.test(dmi(machine, file) ?? '')) yield [technology, 'guest'];
  if (/^model name.*QEMU Virtual CPU/m.test(machine.text('/proc/cpuinfo') ?? '')) yield ['kvm', 'guest'];
  const modules = machine.lines('/proc/modules').map((line) => line.split(' ')[0]);
  if (modules.includes('kvm')) yield ['kvm', 'host'];
  if (modules.includes('vboxdrv')) yield ['virtualbox', 'host'];
  if (modules.includes('virtio')) yield ['kvm', 'guest'];
  if (machine.exists('/dev/kvm')) yield ['kvm', 'host'];
}

function virtualization(machine: Machine): PlainRecord {
  const found = [...signs(machine)];
  const technologies = (wanted: string): string[] => [
    ...new Set(found.filter(([, role, unlisted]) => role === wanted && !unlisted).map(([name]) => name)),
  ];
  return {
    virtualization_type: found[0]?.[0] ?? 'NA',
    virtualization_role: found[0]?.[1] ?? 'NA',
    virtualization_tech_guest: technologies('guest'),
    virtualization_tech_host: technologies('host'),
  };
}

export const VIRTUALIZATION: FactGroup = {
  subset: 'virtual',
  names: ['type', 'role', 'tech_guest', 'tech_host'].map((part) => `virtualization_${part}`),
  certain: true,
  read: virtualization,
};
