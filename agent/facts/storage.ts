import { statfsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Plain, PlainRecord } from '#shared/values/plain.ts';
import { parseMountInfo, unescapeField } from '../host/mount-table.ts';
import { type FactGroup, fact, type Machine, orNothing } from './machine.ts';

type Names = Record<string, string[]>;

/** The names that udev gives each device in one of its folders, by the device's own name. */
function aliases(machine: Machine, kind: string): Names {
  const found: Names = {};
  for (const name of machine.list(`/dev/disk/by-${kind}`)) {
    const device = basename(machine.link(`/dev/disk/by-${kind}/${name}`) ?? '');
    found[device] = [...(found[device] ?? []), name];
  }
  return found;
}

function deviceLinks(machine: Machine): Record<string, Names> {
  const masters: Names = {};
  for (const master of machine.list('/sys/block'))
    for (const device of machine.list(`/sys/block/${master}/slaves`))
      masters[device] = [...(masters[device] ?? []), master];
  return { ids: aliases(machine, 'id'), uuids: aliases(machine, 'uuid'), labels: aliases(machine, 'label'), masters };
}

/** A server that has gone would block this process for good, so its file system is asked by one that can be ended. */
function usage(machine: Machine, point: string, remote: boolean): number[] | undefined {
  if (remote) return machine.output('stat', '-f', '-c', '%S %b %a %c %d', point)?.split(' ').map(Number);
  const stats = orNothing(() => statfsSync(point));
  return stats && [stats.bsize, stats.blocks, stats.bavail, stats.files, stats.ffree];
}

function space([size = 0, blocks = 0, freeBlocks = 0, inodes = 0, freeInodes = 0]: readonly number[]): PlainRecord {
  return {
    size_total: size * blocks,
    size_available: size * freeBlocks,
    block_size: size,
    block_total: blocks,
    block_available: freeBlocks,
    block_used: blocks - freeBlocks,
    inode_total: inodes,
    inode_available: freeInodes,
    inode_used: inodes - freeInodes,
  };
}

function mounts(machine: Machine): PlainRecord[] {
  const table = parseMountInfo(machine.text('/proc/self/mountinfo') ?? '');
  const bound = new Set(table.filter(({ root }) => root !== '/').map(({ point }) => point));
  const uuids = aliases(machine, 'uuid');
  const rows = machine.lines('/proc/self/mounts').map((line) => line.split(' ').map(unescapeField));
  const stored = rows.filter(([device = '', , fstype]) => /^[/\\]|:\//.test(device) && fstype !== 'none');
  const uppermost = new Map(stored.map((row) => [row[1], row]));
  return [...uppermost.values()].map(([device = '', mount = '', fstype = '', options, dump, passno]) => {
    const counts = usage(machine, mount, !device.startsWith('/dev/') || fstype.startsWith('fuse'));
    return {
      mount,
      device,
      fstype,
      options: bound.has(mount) ? `${options},bind` : options,
      dump: Number(dump),
      passno: Number(passno),
      ...(counts && space(counts)),
      uuid: (device.startsWith('/dev/') && uuids[basename(machine.link(device) ?? device)]?.[0]) || 'N/A',
    };
  });
}

/** The kernel counts sectors of 512 bytes, whatever the device's own size is. */
function extent(machine: Machine, folder: string): PlainRecord {
  const sectors = Number(machine.text(`${folder}/size`) ?? 0);
  const power = Math.max(Math.floor(Math.log2(sectors * 512) / 10), 0);
  const unit = ['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB'][power];
  const holders = machine.list(`${folder}/holders`).filter((holder) => holder.startsWith('dm-'));
  return {
    sectors,
    size: `${((sectors * 512) / 1024 ** power).toFixed(2)} ${unit}`,
    holders: holders.map((holder) => machine.text(`${folder}/holders/${holder}/dm/name`) ?? holder),
  };
}

function devices(machine: Machine): PlainRecord {
  const links = deviceLinks(machine);
  const linksOf = (name: string): Names =>
    Object.fromEntries(Object.entries(links).map(([kind, names]) => [kind, names[name] ?? []]));
  const describe = (name: string): PlainRecord => {
    const folder = `/sys/block/${name}`;
    const read = (file: string): string | null => machine.text(`${folder}/${file}`) ?? null;
    const sectorsize = read('queue/logical_block_size') ?? '512';
    const partition = (part: string): PlainRecord => ({
      links: linksOf(part),
      start: read(`${part}/start`),
      sectorsize: 512,
      uuid: links.uuids?.[part]?.[0] ?? null,
      ...extent(machine, `${folder}/${part}`),
    });
    const parts = machine.list(folder).filter((entry) => entry.startsWith(name));
    const address = /.+\/([a-f\d]{4}:[a-f\d]{2}:[01][a-f\d]\.[0-7])\//.exec(machine.link(folder) ?? '')?.[1];
    const controller =
      address &&
      machine
        .output('lspci', '-D')
        ?.split('\n')
        .find((line) => line.startsWith(`${address} `));
    return {
      virtual: 1,
      links: linksOf(name),
      vendor: read('device/vendor'),
      model: read('device/model'),
      sas_address: read('device/sas_address'),
      sas_device_handle: read('device/sas_device_handle'),
      serial: read('device/serial') ?? undefined,
      wwn: links.ids?.[name]?.find((id) => id.startsWith('wwn-'))?.slice(4),
      removable: read('removable'),
      support_discard: read('queue/discard_granularity'),
      partitions: Object.fromEntries(parts.map((part) => [part, partition(part)])),
      rotational: read('queue/rotational'),
      scheduler_mode: /\[(.*)\]/.exec(read('queue/scheduler') ?? '')?.[1] ?? '',
      sectorsize,
      host: controller?.replace(/^\S+ /, '').trim() ?? '',
      ...extent(machine, folder),
    };
  };
  return Object.fromEntries(machine.list('/sys/block').map((name) => [name, describe(name)]));
}

function logicalVolumes(machine: Machine): PlainRecord | string {
  if (process.geteuid?.() !== 0 || !machine.which('vgs')) return 'N/A';
  const report = (tool: string, key: string, columns: Record<string, string>): PlainRecord => {
    const fields = [key, ...Object.values(columns)].join();
    const text = machine.output(tool, '--noheadings', '--nosuffix', '--units', 'g', '--separator', ',', '-o', fields);
    const rows = (text?.match(/\S.*/g) ?? []).map((row) => row.split(','));
    const names = Object.keys(columns);
    return Object.fromEntries(
      rows.map(([id, ...row]) => [id, Object.fromEntries(names.map((name, at) => [name, row[at]]))]),
    );
  };
  return {
    lvs: report('lvs', 'lv_name', { size_g: 'lv_size', vg: 'vg_name' }),
    vgs: report('vgs', 'vg_name', { size_g: 'vg_size', free_g: 'vg_free', num_lvs: 'lv_count', num_pvs: 'pv_count' }),
    pvs: report('pvs', 'pv_name', { size_g: 'pv_size', free_g: 'pv_free', vg: 'vg_name' }),
  };
}

function portNames(machine: Machine): Plain[] {
  return machine
    .list('/sys/class/fc_host')
    .map((port) => machine.text(`/sys/class/fc_host/${port}/port_name`)?.slice(2));
}

export const STORAGE: readonly FactGroup[] = [
  fact('mounts', mounts, 'hardware'),
  fact('devices', devices, 'hardware'),
  fact('device_links', deviceLinks, 'hardware'),
  fact('lvm', logicalVolumes, 'hardware'),
  fact('fibre_channel_wwn', portNames),
  fact(
    'iscsi_iqn',
    (machine) => /^InitiatorName=(.*)/m.exec(machine.text('/etc/iscsi/initiatorname.iscsi') ?? '')?.[1] ?? '',
    'iscsi',
  ),
  fact('hostnqn', (machine) => /^nqn\..*/m.exec(machine.text('/etc/nvme/hostnqn') ?? '')?.[0] ?? '', 'nvme'),
];
