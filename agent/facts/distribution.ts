import type { PlainRecord } from '#shared/values/plain.ts';
import { type Argv, type FactGroup, fact, type Machine } from './machine.ts';

interface Kind {
  readonly name: string;
  readonly family: string;
  /** The release file that Ansible credits, what it calls that file's format, and the words that it found there. */
  readonly file?: readonly [path: string, variety: string, sought?: string];
}

const debian = (name: string): Kind => ({ name, family: 'Debian', file: ['/etc/os-release', 'Debian'] });
const redHat = (name: string): Kind => ({ name, family: 'RedHat', file: ['/etc/redhat-release', 'RedHat'] });
const suse = (name: string): Kind => ({ name, family: 'Suse', file: ['/etc/os-release', 'SUSE'] });

/** By os-release's `ID`. */
const KINDS: ReadonlyMap<string, Kind> = new Map([
  ['debian', debian('Debian')],
  ['raspbian', debian('Debian')],
  ['ubuntu', debian('Ubuntu')],
  ['linuxmint', debian('Linux Mint')],
  ['kali', debian('Kali')],
  ['parrot', debian('Parrot')],
  ['devuan', debian('Devuan')],
  ['rhel', { name: 'RedHat', family: 'RedHat', file: ['/etc/redhat-release', 'RedHat', 'Red Hat'] }],
  ['centos', { name: 'CentOS', family: 'RedHat', file: ['/etc/centos-release', 'CentOS'] }],
  ['rocky', redHat('Rocky')],
  ['almalinux', redHat('AlmaLinux')],
  ['fedora', redHat('Fedora')],
  ['cloudlinux', redHat('CloudLinux')],
  ['ol', { name: 'OracleLinux', family: 'RedHat', file: ['/etc/oracle-release', 'OracleLinux', 'Oracle Linux'] }],
  ['amzn', { name: 'Amazon', family: 'RedHat', file: ['/etc/os-release', 'Amazon'] }],
  ['alpine', { name: 'Alpine', family: 'Alpine', file: ['/etc/alpine-release', 'Alpine'] }],
  ['arch', { name: 'Archlinux', family: 'Archlinux', file: ['/etc/arch-release', 'Archlinux'] }],
  ['gentoo', { name: 'Gentoo', family: 'Gentoo', file: ['/etc/gentoo-release', 'Gentoo'] }],
  ['sles', suse('SLES')],
  ['opensuse-leap', suse('openSUSE Leap')],
  ['opensuse-tumbleweed', suse('openSUSE Tumbleweed')],
]);

/** The `NAME=value` lines of os-release and lsb-release. */
function assignments(lines: readonly string[]): Record<string, string | undefined> {
  const pairs = lines.flatMap((line) => {
    const [, name, value = ''] = /^\s*(\w+)=(.*?)\s*$/.exec(line) ?? [];
    return name ? [[name, value.replace(/^(["'])(.*)\1$/, '$2').replace(/\\(["'$`\\])/g, '$1')]] : [];
  });
  return Object.fromEntries(pairs);
}

export function osRelease(machine: Machine): Record<string, string | undefined> {
  return assignments(machine.lines(machine.exists('/etc/os-release') ? '/etc/os-release' : '/usr/lib/os-release'));
}

function kindOf({ ID = 'linux', ID_LIKE = '', NAME = 'OtherLinux' }: Record<string, string | undefined>): Kind {
  const relative = ID_LIKE.split(' ').find((id) => KINDS.has(id));
  return KINDS.get(ID) ?? { name: NAME, family: KINDS.get(relative ?? '')?.family ?? NAME };
}

function distributionFacts(machine: Machine): PlainRecord {
  const release = osRelease(machine);
  const kind = kindOf(release);
  let version = release.VERSION_ID;
  let minor: string | undefined;
  let codename = release.VERSION_CODENAME ?? release.UBUNTU_CODENAME ?? /\((\D+)\)/.exec(release.VERSION ?? '')?.[1];
  if (kind.name === 'Debian') {
    const exact = machine.text('/etc/debian_version');
    minor = /^\d+\.(\d+)/.exec(exact ?? '')?.[1];
    if (release.ID === 'debian' && (minor !== undefined || version === undefined)) version = exact;
  } else if (kind.name === 'Amazon') {
    minor = version?.split('.')[1] ?? 'NA';
  } else if (kind.name === 'CentOS') {
    version = /release (\d+\.\d+)/.exec(machine.text('/etc/centos-release') ?? '')?.[1] ?? version;
    if (release.NAME === 'CentOS Stream') codename = 'Stream';
  } else if (kind.family === 'Suse') {
    codename = version?.split('.')[1] ?? (kind.name === 'SLES' ? '0' : codename);
  }
  return {
    distribution: kind.name,
    distribution_version: version || 'NA',
    distribution_major_version: version?.split('.')[0] || 'NA',
    distribution_minor_version: minor,
    distribution_release: codename ?? 'NA',
    distribution_file_path: kind.file?.[0] ?? '/etc/os-release',
    distribution_file_variety: kind.file?.[1] ?? 'NA',
    distribution_file_search_string: kind.file?.[2],
    distribution_file_parsed: kind.name === 'Archlinux' ? undefined : true,
    os_family: kind.family,
  };
}

const PACKAGE_MANAGERS: readonly (readonly [path: string, name: string, family?: string])[] = [
  ['/usr/bin/dnf5', 'dnf5', 'RedHat'],
  ['/usr/bin/dnf', 'dnf', 'RedHat'],
  ['/usr/bin/microdnf', 'dnf', 'RedHat'],
  ['/usr/bin/yum', 'yum', 'RedHat'],
  ['/usr/bin/apt-get', 'apt', 'Debian'],
  ['/usr/bin/zypper', 'zypper', 'Suse'],
  ['/usr/bin/pacman', 'pacman', 'Archlinux'],
  ['/sbin/apk', 'apk', 'Alpine'],
  ['/usr/bin/emerge', 'portage', 'Gentoo'],
  ['/usr/bin/xbps-install', 'xbps'],
  ['/bin/opkg', 'opkg'],
];

/** The family's own tool wins, since Debian can have dnf installed and Fedora apt. */
export function packageManager(machine: Machine): string {
  const { family } = kindOf(osRelease(machine));
  if (family === 'Debian') return 'apt';
  if (family === 'RedHat' && machine.exists('/run/ostree-booted')) return 'atomic_container';
  const installed = PACKAGE_MANAGERS.filter(([path]) => machine.exists(path));
  return (installed.find(([, , owner]) => owner === family) ?? installed[0])?.[1] ?? 'unknown';
}

const LSB_RELEASE: Argv = ['lsb_release', '-a'];

function lsb(machine: Machine): PlainRecord {
  const report = machine.output(...LSB_RELEASE);
  const file = assignments(machine.lines('/etc/lsb-release'));
  const field = (label: string, key: string): string | undefined =>
    report === undefined ? file[key] : new RegExp(`^${label}:(.*)`, 'm').exec(report)?.[1]?.trim();
  const release = field('Release', 'DISTRIB_RELEASE');
  return {
    id: field('Distributor ID', 'DISTRIB_ID'),
    description: field('Description', 'DISTRIB_DESCRIPTION'),
    release,
    codename: field('Codename', 'DISTRIB_CODENAME'),
    major_release: release?.split('.')[0],
  };
}

export const DISTRIBUTION: readonly FactGroup[] = [
  {
    subset: 'distribution',
    names: [
      'distribution',
      'os_family',
      ...['version', 'major_version', 'minor_version', 'release'].map((part) => `distribution_${part}`),
      ...['path', 'variety', 'search_string', 'parsed'].map((part) => `distribution_file_${part}`),
    ],
    read: distributionFacts,
  },
  fact('pkg_mgr', packageManager),
  { ...fact('lsb', lsb), commands: () => [LSB_RELEASE] },
];
