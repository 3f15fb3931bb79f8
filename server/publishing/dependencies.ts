import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Config } from '#shared/config/config.ts';
import { decodeSource } from '#shared/project/text.ts';
import { isInside } from '#shared/scope/paths.ts';
import { ParseError, placed } from '#shared/source/error.ts';
import { type Position, positionOf } from '#shared/source/position.ts';
import { isDict, isScalar, type Raw } from '#shared/values/value.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { type Gathering, limitSettings } from './gathering.ts';
import { checkOut, type Remote } from './git.ts';

/** Where roles and collections from outside the project lie in a snapshot. */
export const BUNDLED = { roles: '.towline/roles', collections: '.towline/collections' } as const;

export const REQUIREMENT_FILES: readonly string[] = ['', 'roles/', 'collections/'].flatMap((folder) => [
  `${folder}requirements.yml`,
  `${folder}requirements.yaml`,
]);
const GIT_URL = /^git[+@]|^(ssh|git):\/\/|\.git(#.*)?$/;
/** Larger YAML is data, not a playbook that names roles. */
const MAX_SCANNED_BYTES = 2 ** 20;

interface Requirement {
  readonly kind: 'role' | 'collection';
  readonly name: string;
  readonly git: { readonly url: string; readonly version: string; readonly folder: string } | undefined;
  readonly at: Position | undefined;
}

function readRequirement(kind: Requirement['kind'], entry: Raw, at: Position | undefined): Requirement {
  const field = (key: string): string | undefined => {
    const value = isDict(entry) ? entry.get(key) : undefined;
    return isScalar(value) && value !== null ? String(value) : undefined;
  };
  const fromGit = field(kind === 'role' ? 'scm' : 'type') === 'git';
  const written =
    typeof entry === 'string'
      ? entry
      : (field(kind === 'role' ? 'src' : fromGit ? 'source' : 'name') ?? field('name') ?? field('role'));
  if (!written) throw new ParseError(`this ${kind} has no name`, { at });
  const [source = '', version, alias] = written.split(',').map((part) => part.trim());
  const isGit = fromGit || GIT_URL.test(source) || (kind === 'role' && /^https?:\/\/(?!.*\.tar\.gz$)/.test(source));
  const [url = '', folder = ''] = source.replace(/^git\+/, '').split('#');
  const name =
    (kind === 'role' ? (field('name') ?? alias) : undefined) ?? basename(url).replace(/\.(git|tar\.gz)$/, '');
  if (!/^\w[\w.-]*$/.test(name)) throw new ParseError(`'${name}' cannot be the name of a ${kind}`, { at });
  return { kind, name, at, git: isGit ? { url, folder, version: field('version') || version || 'HEAD' } : undefined };
}

/** What lies at `place`, with its faults told as those of `file`. */
async function readDocument(place: string | undefined, file: string): Promise<Raw> {
  if (place === undefined) return null;
  limitSettings(file, (await stat(place)).size);
  return loadYaml(decodeSource(await readFile(place), file), { file, trusted: false });
}

export interface DependencySetting extends Omit<Remote, 'url'> {
  readonly root: string;
  readonly config: Config;
  /** An empty folder to fetch into. */
  readonly scratch: string;
  warn(message: string, at?: Position): void;
}

/** Brings roles and collections into a snapshot: from where they are installed, or from git. */
class Bundler {
  private readonly gathering: Gathering;
  private readonly setting: DependencySetting;
  /** By their path in the snapshot. */
  private readonly installed = new Map<string, { name: string; from: string }>();
  /** The names of those that the snapshot has. */
  private readonly present = new Set<string>();
  private readonly scanned = new Set<string>();
  private fetches = 0;

  constructor(gathering: Gathering, setting: DependencySetting) {
    this.gathering = gathering;
    this.setting = setting;
  }

  async bundle(): Promise<void> {
    await this.survey();
    for (const path of REQUIREMENT_FILES) for (const each of await this.requirementsIn(path)) await this.satisfy(each);
    while (await this.addMentioned());
  }

  private async list(folder: string): Promise<string[]> {
    return (await this.gathering.reach(folder)) ? readdir(folder).catch(() => []) : [];
  }

  private async survey(): Promise<void> {
    const { root, config } = this.setting;
    const note = (name: string, from: string, path: string): void => {
      if (isInside(root, from)) this.present.add(name);
      else if (!this.installed.has(path)) this.installed.set(path, { name, from });
    };
    for (const folder of [join(root, 'roles'), ...config.list('DEFAULT_ROLES_PATH')]) {
      for (const name of await this.list(folder)) note(name, join(folder, name), join(BUNDLED.roles, name));
    }
    for (const base of [join(root, 'collections'), ...config.list('COLLECTIONS_PATHS')]) {
      const folder = basename(base) === 'ansible_collections' ? base : join(base, 'ansible_collections');
      for (const space of await this.list(folder)) {
        for (const name of await this.list(join(folder, space)))
          note(`${space}.${name}`, join(folder, space, name), collectionPath(space, name));
      }
    }
  }

  private placeOf(path: string): string | undefined {
    return this.gathering.places.get(this.gathering.files.get(path)?.hash ?? '');
  }

  private async requirementsIn(path: string, key?: 'dependencies'): Promise<Requirement[]> {
    const document = await readDocument(this.placeOf(path), join(this.setting.root, path));
    const part = (name: string): Raw | undefined => (isDict(document) ? document.get(name) : undefined);
    const lists = key ? { role: part(key) } : { role: part('roles') ?? document, collection: part('collections') };
    return Object.entries(lists).flatMap(([kind, list]) =>
      (Array.isArray(list) ? list : []).flatMap((entry, index) =>
        isDict(entry) && entry.has('include')
          ? []
          : [readRequirement(kind as Requirement['kind'], entry, positionOf(list as Raw[], index))],
      ),
    );
  }

  private async take(name: string, from: string, path: string): Promise<void> {
    if (this.present.has(name)) return;
    this.present.add(name);
    await this.gathering.add(from, path);
  }

  private async satisfy({ kind, name, git, at }: Requirement): Promise<void> {
    const [path, found] = [...this.installed].find(([, each]) => each.name === name) ?? [];
    if (path && found) await this.take(name, found.from, path);
    if (this.present.has(name)) return;
    if (!git) {
      // Most collections are listed for their modules, which Towline has natively.
      if (kind === 'role')
        this.setting.warn(
          `the role ${name} is not installed. Run 'ansible-galaxy install -r' on this file, or give its git URL`,
          at,
        );
      return;
    }
    const checkout = join(this.setting.scratch, `requirement-${this.fetches++}`);
    await checkOut({ ...this.setting, url: git.url }, git.version, checkout).catch((error) =>
      Promise.reject(placed(error, at)),
    );
    if (kind === 'collection') return this.takeCollection(resolve(checkout, `./${git.folder}`), at);
    await this.take(name, checkout, join(BUNDLED.roles, name));
    const needed = await this.requirementsIn(join(BUNDLED.roles, name, 'meta/main.yml'), 'dependencies').catch(
      () => [],
    );
    for (const each of needed) if (each.git) await this.satisfy(each);
  }

  private async takeCollection(folder: string, at: Position | undefined): Promise<void> {
    const file = isInside(this.setting.scratch, folder)
      ? await this.gathering.reach(join(folder, 'galaxy.yml'))
      : undefined;
    const about = await readDocument(file, 'galaxy.yml');
    const full = isDict(about) ? `${about.get('namespace') ?? ''}.${about.get('name') ?? ''}` : '';
    const [, space, name] = /^(\w+)\.(\w+)$/.exec(full) ?? [];
    if (!space || !name) throw new ParseError('this repository has no galaxy.yml that names a collection', { at });
    const installed = this.installed.get(collectionPath(space, name));
    await this.take(full, installed?.from ?? folder, collectionPath(space, name));
  }

  /** Takes the installed roles whose names occur in the YAML gathered so far, and tells whether there were any. */
  private async addMentioned(): Promise<boolean> {
    const before = this.present.size;
    if ([...this.installed.values()].every(({ name }) => this.present.has(name))) return false;
    const words = new Set<string>();
    for (const { path, size } of [...this.gathering.files.values()]) {
      if (
        !/\.ya?ml$/.test(path) ||
        size > MAX_SCANNED_BYTES ||
        this.scanned.has(path) ||
        path.startsWith(BUNDLED.collections)
      )
        continue;
      this.scanned.add(path);
      for (const [word] of (await readFile(this.placeOf(path) as string, 'utf8')).matchAll(/[\w.-]+/g))
        words.add(word).add(word.split('.', 2).join('.'));
    }
    for (const [path, { name, from }] of this.installed) if (words.has(name)) await this.take(name, from, path);
    return this.present.size > before;
  }
}

function collectionPath(space: string, name: string): string {
  return join(BUNDLED.collections, 'ansible_collections', space, name);
}

export function bundleDependencies(gathering: Gathering, setting: DependencySetting): Promise<void> {
  return new Bundler(gathering, setting).bundle();
}
