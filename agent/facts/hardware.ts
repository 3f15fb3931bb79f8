import type { PlainRecord } from '#shared/values/plain.ts';
import type { FactGroup, Machine } from './machine.ts';

const PROCESSOR_KEYS = new Set(['model name', 'Processor', 'vendor_id', 'cpu', 'Vendor', 'processor']);

/** How many processors this process may run on. */
function usable(machine: Machine): number {
  const ranges = /^Cpus_allowed_list:\s*(.*)/m.exec(machine.text('/proc/self/status') ?? '')?.[1] ?? '0';
  return ranges.split(',').reduce((sum, range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return sum + last - first + 1;
  }, 0);
}

function processors(machine: Machine): PlainRecord {
  const rows = machine.lines('/proc/cpuinfo').map((line) => line.split(/\s*:\s*(.*)/).map((part) => part.trim()));
  const all = (key: string): string[] => rows.flatMap(([name, value = '']) => (name === key ? [value] : []));
  const logical = all('processor').length || Number(all('# processors')[0] ?? 1);
  const sockets = new Set(all('physical id')).size;
  const cores = Number(all('cpu cores')[0] ?? 1);
  const threads = Math.max(Math.round(Number(all('siblings')[0] ?? 1) / cores), 1);
  // A paravirtual Xen guest is shown its host's topology.
  const paravirtual = machine.exists('/proc/xen') && !/\bvme\b/.test(all('flags')[0] ?? 'vme');
  return {
    processor: rows.flatMap(([name = '', value = '']) => (PROCESSOR_KEYS.has(name) ? [value] : [])),
    processor_count: paravirtual ? logical : sockets || logical,
    processor_cores: paravirtual ? logical : cores,
    processor_threads_per_core: paravirtual ? 1 : threads,
    processor_vcpus: logical,
    processor_nproc: Math.min(usable(machine), logical),
    flags: all('flags').at(-1)?.split(' '),
  };
}

function memory(machine: Machine): PlainRecord {
  const text = machine.text('/proc/meminfo') ?? '';
  const megabytes = (key: string): number =>
    Math.floor(Number(new RegExp(`^${key}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024);
  const share = (total: number, free: number): { total: number; used: number; free: number } => ({
    total,
    used: total - free,
    free,
  });
  const real = share(megabytes('MemTotal'), megabytes('MemFree'));
  const swap = share(megabytes('SwapTotal'), megabytes('SwapFree'));
  const { used, free } = share(real.total, real.free + megabytes('Cached') + megabytes('Buffers'));
  return {
    memtotal_mb: real.total,
    memfree_mb: real.free,
    swaptotal_mb: swap.total,
    swapfree_mb: swap.free,
    memory_mb: { real, nocache: { free, used }, swap: { ...swap, cached: megabytes('SwapCached') } },
  };
}

/** SMBIOS's chassis types, from 1. */
const CHASSIS = `Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,\
Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,\
Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,\
AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC`;

/** Facts that have their file's name in the kernel's DMI folder. */
const FIRMWARE = [
  ...['date', 'vendor', 'version'].map((part) => `bios_${part}`),
  ...['asset_tag', 'name', 'serial', 'vendor', 'version'].map((part) => `board_${part}`),
  ...['asset_tag', 'serial', 'vendor', 'version'].map((part) => `chassis_${part}`),
  ...['name', 'serial', 'uuid', 'version'].map((part) => `product_${part}`),
];

export function dmi(machine: Machine, file: string): string | undefined {
  return machine.text(`/sys/devices/virtual/dmi/id/${file}`);
}

function firmware(machine: Machine): PlainRecord {
  return {
    ...Object.fromEntries(FIRMWARE.map((name) => [name, dmi(machine, name) ?? 'NA'])),
    system_vendor: dmi(machine, 'sys_vendor') ?? 'NA',
    form_factor: CHASSIS.split(',')[Number(dmi(machine, 'chassis_type')) - 1] ?? 'NA',
  };
}

export const HARDWARE: readonly FactGroup[] = [
  {
    subset: 'hardware',
    names: [
      'processor',
      'flags',
      ...['count', 'cores', 'threads_per_core', 'vcpus', 'nproc'].map((part) => `processor_${part}`),
    ],
    read: processors,
  },
  {
    subset: 'hardware',
    names: ['memtotal_mb', 'memfree_mb', 'swaptotal_mb', 'swapfree_mb', 'memory_mb'],
    certain: true,
    read: memory,
  },
  { subset: 'hardware', names: [...FIRMWARE, 'system_vendor', 'form_factor'], certain: true, read: firmware },
];
