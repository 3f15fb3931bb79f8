import type { Host } from '../../host/host.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, strings } from '../../module/params.ts';
import { allRecorded, hasFiles, qualifiedName } from './apt/database.ts';
import { aptCache } from './apt/lists.ts';
import { installedRpms } from './rpm/database.ts';

type Package = { readonly name: string; readonly [key: string]: string | number | null };

/** The `Origin` of the first archive that offers each package's installed version. */
async function originsOf(host: Host, names: readonly string[]): Promise<Map<string, string>> {
  const archives = [
    ...(await aptCache(host, 'policy')).matchAll(/^ *-?\d+ (.*)\n +release (?:.*,)?o=(.*?)(?:,\w=|$)/gm),
  ];
  if (archives.length === 0) return new Map();
  const origins = new Map(archives.map(([, index, origin = '']) => [index, origin]));
  const blocks = (await aptCache(host, 'policy', '--', ...names)).split(/^(?=\S)/m);
  const index = (block: string): string | undefined => /^ \*{3} .*\n +-?\d+ (.*)/m.exec(block)?.[1];
  return new Map(blocks.map((block) => [block.slice(0, block.indexOf(':\n')), origins.get(index(block)) ?? '']));
}

async function debs(host: Host): Promise<Package[]> {
  const installed = allRecorded(host)
    .filter(hasFiles)
    .map((record) => ({ ...record, name: qualifiedName(host, record) }));
  if (installed.length === 0) return [];
  const origins = await originsOf(
    host,
    installed.map(({ name }) => name),
  );
  return installed.map(({ name, version, architecture: arch, section: category = null }) => ({
    name,
    version,
    arch,
    category,
    origin: origins.get(name) ?? '',
    source: 'apt',
  }));
}

async function rpms(host: Host): Promise<Package[]> {
  return host.which('rpm') ? (await installedRpms(host)).map((rpm) => ({ ...rpm, source: 'rpm' })) : [];
}

const READERS = new Map([
  ['apt', debs],
  ...['rpm', 'dnf', 'dnf5', 'yum', 'zypper'].map((name) => [name, rpms] as const),
]);

export default defineModule({
  name: 'ansible.builtin.package_facts',
  summary: 'Set `ansible_facts.packages` to the installed packages.',
  params: {
    manager: strings('`apt`, `rpm` (or `dnf`, `dnf5`, `yum`, `zypper`), or `auto` for both.', { default: ['auto'] }),
    strategy: choice('Take the first manager that has packages, or all.', ['first', 'all'], { default: 'first' }),
  },

  async *converge({ manager, strategy }, host) {
    const names = manager
      .map((name) => name.toLowerCase())
      .flatMap((name) => (name === 'auto' ? ['apt', 'rpm'] : name));
    const readers = names.map(
      (name) =>
        READERS.get(name) ?? fail(`Unsupported package managers requested: ${name}. Towline reads apt and rpm.`),
    );
    const packages: Record<string, Package[]> = Object.create(null);
    for (const read of new Set(readers)) {
      const found = await read(host);
      for (const one of found) packages[one.name] = [...(packages[one.name] ?? []), one];
      if (found.length > 0 && strategy === 'first') break;
    }
    if (Object.keys(packages).length === 0)
      fail(`Could not detect a supported package manager from the following list: ${names.join(', ')}`);
    return { ansible_facts: { packages } };
  },
});
