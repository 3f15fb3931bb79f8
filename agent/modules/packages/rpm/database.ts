import { fnmatch } from '#shared/python/fnmatch.ts';
import type { Host } from '../../../host/host.ts';
import { ask, program } from '../../../module/run.ts';

interface Rpm {
  readonly name: string;
  readonly epoch: number | null;
  readonly version: string;
  readonly release: string;
  readonly arch: string | null;
}

const FORMAT = '%{name} %{epoch} %{version} %{release} %{arch}\\n';

async function queryRpms(host: Host, words: readonly string[]): Promise<Rpm[]> {
  const output = await ask(host, [program(host, 'rpm'), '--query', '--queryformat', FORMAT, ...words]);
  return output
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [name = '', epoch, version = '', release = '', arch = ''] = line.split(' ');
      return {
        name,
        epoch: epoch === '(none)' ? null : Number(epoch),
        version,
        release,
        arch: arch === '(none)' ? null : arch,
      };
    });
}

/** One process serves every task until something changes. rpm's database has three formats, none of them text. */
export function installedRpms(host: Host, root: string = '/'): Promise<Rpm[]> {
  return host.cached(`rpms in ${root}`, [], () => queryRpms(host, ['--all', '--root', root]));
}

export function rpmsInFile(host: Host, file: string): Promise<Rpm[]> {
  return queryRpms(host, ['--nosignature', '--package', '--', file]);
}

export function nevra({ name, epoch, version, release, arch }: Rpm): string {
  return `${name}-${epoch ? `${epoch}:` : ''}${version}-${release}.${arch}`;
}

/** Whether a pattern matches any of the ways in which dnf lets a package be named. */
export function isNamedBy({ name, epoch, version, release, arch }: Rpm, pattern: string): boolean {
  const versions = [version, `${epoch ?? 0}:${version}`].flatMap((text) => [
    text,
    `${text}-${release}`,
    `${text}-${release}.${arch}`,
  ]);
  return [name, `${name}.${arch}`, ...versions.map((text) => `${name}-${text}`)].some((form) => fnmatch(form, pattern));
}
