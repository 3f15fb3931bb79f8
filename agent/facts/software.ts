import type { Plain, PlainRecord } from '#shared/values/plain.ts';
import { isChroot } from './chroot.ts';
import { type Argv, type FactGroup, fact, type Machine } from './machine.ts';
import { serviceManager } from './platform.ts';

function commandLine(machine: Machine): PlainRecord {
  const all = new Map<string, (string | true)[]>();
  for (const word of machine.text('/proc/cmdline')?.match(/"[^"]*"|\S+/g) ?? []) {
    const [name = '', value = true] = word.split(/=(.*)/s);
    all.set(name, value === true ? [true] : [...(all.get(name) ?? []), value]);
  }
  return {
    cmdline: new Map([...all].map(([name, values]) => [name, values.at(-1) ?? true])),
    proc_cmdline: new Map([...all].map(([name, values]) => [name, values.length > 1 ? values : (values[0] ?? true)])),
  };
}

function resolver(machine: Machine): PlainRecord {
  const facts: Record<string, Plain> = {};
  const nameservers: string[] = [];
  for (const line of machine.lines('/etc/resolv.conf')) {
    const [keyword, ...words] = line.trim().split(/\s+/);
    if (keyword === 'nameserver') {
      nameservers.push(...words);
      facts.nameservers = nameservers;
    } else if (keyword === 'domain') facts.domain = words[0];
    else if (keyword === 'search' || keyword === 'sortlist') facts[keyword] = words;
    else if (keyword === 'options')
      facts.options = Object.fromEntries(
        words.map((word) => word.split(':')).map(([name, value]) => [name, value ?? true]),
      );
  }
  return facts;
}

function pythonProgram(machine: Machine): string {
  const usual = ['/usr/bin/python3', '/usr/libexec/platform-python'].find((path) => machine.exists(path));
  return usual ?? machine.which('python3') ?? 'python3';
}

/** Python answers this before it sets up its interpreter, in a sixth of the time that any script takes. */
function pythonVersion(machine: Machine): Argv {
  return [pythonProgram(machine), '--version'];
}

const RELEASE_LEVELS: Readonly<Record<string, string>> = { a: 'alpha', b: 'beta', rc: 'candidate' };

/** The host's own Python. Roles choose package names by its major version, so that is given even if there is none. */
function python(machine: Machine): PlainRecord {
  const answer = machine.output(...pythonVersion(machine)) ?? '';
  const [, major, minor, micro, level = '', serial = 0] =
    /^Python (\d+)\.(\d+)\.(\d+)(?:(a|b|rc)(\d+))?/.exec(answer) ?? [];
  if (major === undefined) return { python: { version: { major: 3 }, version_info: [3] }, python_version: '3' };
  const version = {
    major: Number(major),
    minor: Number(minor),
    micro: Number(micro),
    releaselevel: RELEASE_LEVELS[level] ?? 'final',
    serial: Number(serial),
  };
  const [executable, type] = [pythonProgram(machine), answer.includes('PyPy') ? 'pypy' : 'cpython'];
  return {
    python: { version, version_info: Object.values(version), executable, has_sslcontext: true, type },
    python_version: `${major}.${minor}.${micro}${level && level + serial}`,
  };
}

const SYSTEMD_VERSION: Argv = ['systemctl', '--version'];

function systemd(machine: Machine): PlainRecord {
  const [title, features] =
    (serviceManager(machine) === 'systemd' && machine.output(...SYSTEMD_VERSION)?.split('\n')) || [];
  return title === undefined ? {} : { systemd: { features, version: Number.parseInt(title.split(' ')[1] ?? '', 10) } };
}

export const SOFTWARE: readonly FactGroup[] = [
  { subset: 'cmdline', names: ['cmdline', 'proc_cmdline'], certain: true, read: commandLine },
  { subset: 'python', names: ['python'], certain: true, read: python, commands: (machine) => [pythonVersion(machine)] },
  {
    subset: 'platform',
    names: ['python_version'],
    certain: true,
    read: python,
    commands: (machine) => [pythonVersion(machine)],
  },
  fact('dns', resolver),
  { subset: 'systemd', names: ['systemd'], read: systemd, commands: () => [SYSTEMD_VERSION] },
  fact('is_chroot', (machine) => isChroot(machine.environment), 'chroot'),
];
