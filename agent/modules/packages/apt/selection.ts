import { fnmatch } from '#shared/python/fnmatch.ts';
import type { Host } from '../../../host/host.ts';
import { fail } from '../../../module/module.ts';
import { allRecorded, hasFiles, qualifiedName, recorded } from './database.ts';
import { aptCache, type Offer, offers } from './lists.ts';
import { compareVersions } from './version.ts';

/** `nginx`, `nginx=1.22*` or `nginx>=1.22`. */
export interface Wanted {
  readonly name: string;
  readonly relation?: string | undefined;
  readonly version?: string | undefined;
}

export function parseWanted(text: string): Wanted {
  const [name = '', relation, version, ...more] = text.trim().split(/(>?=)/);
  if (more.length > 0) fail(`invalid package spec: ${text}`);
  return { name, relation, version };
}

function accepts({ relation, version }: Wanted, offered: string): boolean {
  if (version === undefined) return true;
  return relation === '=' ? fnmatch(offered, version) : compareVersions(offered, version) >= 0;
}

/** Replaces each name with a wildcard by the packages that it matches. Those on the host are enough for a removal. */
export async function expand(
  host: Host,
  wanted: readonly Wanted[],
  among: 'available' | 'recorded',
): Promise<Wanted[]> {
  const expanded: Wanted[] = [];
  for (const one of wanted) {
    if (!/[*?[\]!]/.test(one.name)) {
      expanded.push(one);
      continue;
    }
    const matching = (names: string[]): string[] =>
      names.filter((name) => name !== '' && name.includes(':') === one.name.includes(':') && fnmatch(name, one.name));
    let names = matching(allRecorded(host).map((record) => qualifiedName(host, record)));
    if (among === 'available' || names.length === 0)
      names.push(...matching((await aptCache(host, 'pkgnames')).split('\n')));
    names = [...new Set(names)].sort();
    if (names.length === 0) fail(`No package(s) matching '${one.name}' available`);
    expanded.push(...names.map((name) => ({ ...one, name })));
  }
  return expanded;
}

function installedVersion(host: Host, name: string): string | undefined {
  const record = recorded(host, name);
  return record?.state === 'installed' ? record.version : undefined;
}

function satisfied(host: Host, wanted: Wanted): boolean {
  const version = installedVersion(host, wanted.name);
  return version !== undefined && accepts(wanted, version);
}

interface Aim {
  readonly latest: boolean;
  readonly onlyUpgrade: boolean;
  readonly release: string | undefined;
}

/** What to give `apt-get install`. Starts no process if dpkg's status shows that all is there. */
export async function toInstall(host: Host, wanted: readonly Wanted[], aim: Aim): Promise<string[]> {
  const open = wanted.filter((one) => aim.latest || !satisfied(host, one));
  if (open.length === 0) return [];
  const offerOf = await offers(
    host,
    open.map(({ name }) => name),
    aim.release,
  );
  const words: string[] = [];
  for (const one of open) {
    const offer = offerOf(one.name) ?? unavailable(one);
    if (offer.versions.length === 0) words.push(...(await forVirtual(host, one, aim)));
    else if (!aim.onlyUpgrade || installedVersion(host, one.name)) words.push(...forReal(host, one, offer));
  }
  return words;
}

function unavailable({ name }: Wanted): never {
  return fail(`No package matching '${name}' is available`);
}

function forReal(host: Host, wanted: Wanted, { candidate, versions }: Offer): string[] {
  const { name, relation = '', version = '' } = wanted;
  // An exact version outranks every pin, as in Ansible. A lower bound leaves the choice to apt.
  const best = (relation === '=' ? versions : candidate ? [candidate] : []).find((offered) => accepts(wanted, offered));
  if (best === undefined) {
    if (satisfied(host, wanted)) return [];
    fail(`no available installation candidate for ${name}${relation}${version}`);
  }
  if (best === installedVersion(host, name)) return [];
  return [relation ? `${name}=${best}` : name];
}

async function forVirtual(host: Host, wanted: Wanted, aim: Aim): Promise<string[]> {
  const provides = (list: string): boolean => list.split(', ').some((entry) => entry.split(' ')[0] === wanted.name);
  const providers = allRecorded(host).filter((record) => record.state === 'installed' && provides(record.provides));
  if (providers.length > 0)
    return toInstall(
      host,
      providers.map((record) => ({ name: qualifiedName(host, record) })),
      aim,
    );
  if (!/^Reverse Provides: *\n\S/m.test(await aptCache(host, 'showpkg', '--', wanted.name))) unavailable(wanted);
  return aim.onlyUpgrade ? [] : [wanted.name];
}

export function toRemove(host: Host, wanted: readonly Wanted[], purge: boolean): string[] {
  return wanted
    .filter((one) => {
      const record = recorded(host, one.name);
      return record && accepts(one, record.version) && (hasFiles(record) || (purge && record.state === 'config-files'));
    })
    .map(({ name }) => name);
}
