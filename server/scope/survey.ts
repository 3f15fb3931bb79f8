import { dirname, extname, join, relative, resolve } from 'node:path';
import { LOCAL_NAMES } from '#shared/inventory/inventory.ts';
import { hostsOf, patternsOf } from '#shared/playbook/hosts.ts';
import { loadPlaybook } from '#shared/playbook/load.ts';
import type { Play } from '#shared/playbook/model.ts';
import { collectionRoots } from '#shared/playbook/role-search.ts';
import { FolderIndex } from '#shared/project/folder-index.ts';
import type { Project } from '#shared/project/project.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { isInside } from '#shared/scope/paths.ts';
import { firstHost, isLocalhostPlay } from '#shared/scope/placement.ts';
import { playKey } from '#shared/scope/plays.ts';
import type { Grant } from '#shared/settings/schema.ts';
import { placed } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import type { Outside } from '#shared/templating/setting.ts';
import { isScalar, type Raw, Secret } from '#shared/values/value.ts';
import { DEFAULT_OPTIONS, type ScopeOptions, Scopes } from '#shared/variables/scopes.ts';
import { sealedOutside, sealedProject } from './outside.ts';
import type { Revision, ScopeSetting } from './seam.ts';

/** Magic variables that differ from host to host. */
const PERSONAL = ['inventory_hostname', 'inventory_hostname_short', 'group_names', 'ansible_host', 'ansible_ssh_host'];
export const VAULT_MARK = '$ANSIBLE_VAULT;';
const VARIABLE_FOLDERS = /(^|\/)(group_vars|host_vars)\//;

export interface SurveyedPlay {
  readonly play: Play;
  readonly key: string;
  readonly patterns: readonly string[];
  readonly hosts: ReadonlySet<string>;
  /** The host that runs its `run_once` tasks. */
  readonly first: string | undefined;
  /** The localhost that it is for, if that is its only host. */
  readonly localhost: string | undefined;
}

/** Data that names no variable and holds no secret. */
export function isInert(raw: Raw | undefined): boolean {
  if (raw === undefined || isScalar(raw)) return true;
  return (Array.isArray(raw) || raw instanceof Map) && [...raw.values()].every(isInert);
}

export function holdsSecret(raw: Raw): boolean {
  return raw instanceof Secret || ((Array.isArray(raw) || raw instanceof Map) && [...raw.values()].some(holdsSecret));
}

/** The hosts of a pattern in towline.yml. */
export function matchAt(inventory: Revision['inventory'], pattern: string, at: Position | undefined): string[] {
  try {
    return [...inventory.match(pattern)];
  } catch (error) {
    throw placed(error, at);
  }
}

/** What is true of a revision for every host. */
export class Survey {
  readonly setting: ScopeSetting;
  readonly revision: Revision;
  readonly root: string;
  readonly outside: Outside;
  /** The project as templates see it. */
  readonly sealed: Project;
  readonly options: ScopeOptions;
  readonly plays: readonly SurveyedPlay[];
  /** The folders of the playbooks that hold plays. */
  readonly folders: readonly string[];
  /** The files that a host may ever be sent. */
  readonly files: FolderIndex;
  /** The variables that differ between hosts of the same groups. */
  readonly personal: Set<string> = new Set(PERSONAL);
  /** Those of them that, for some host, name another variable or hold a secret. */
  readonly lively: Set<string> = new Set();
  /** The folders that hold roles and collections, each of which goes only to the hosts that reach it. */
  readonly libraries: readonly string[];
  private count = 0;
  private readonly remembered = new WeakMap<object, Map<string, unknown>>();
  private readonly grants: readonly { grant: Grant; to: ReadonlySet<string> }[];

  constructor(setting: ScopeSetting) {
    this.setting = setting;
    this.revision = setting.revision;
    const { root, snapshot, config, inventory, project, settings } = this.revision;
    this.root = root;
    this.outside = sealedOutside(this.revision);
    this.sealed = sealedProject(this.revision);
    const tags = [...snapshot.tags, ...config.list('TAGS_RUN')];
    const skipTags = [...snapshot.skipTags, ...config.list('TAGS_SKIP')];
    this.options = { ...DEFAULT_OPTIONS, tags: tags.length > 0 ? tags : DEFAULT_OPTIONS.tags, skipTags };
    const scopes = this.openScopes(project);
    this.plays = this.load(scopes).map((play) => {
      this.revision.advance(play.at);
      scopes.playbookFolder = play.folder;
      const hosts = hostsOf(scopes, inventory, play);
      const localhost = isLocalhostPlay(hosts) ? hosts[0] : undefined;
      const patterns = patternsOf(scopes, play);
      return {
        play,
        key: playKey(play.at, root),
        patterns,
        hosts: new Set(hosts),
        first: firstHost(play, hosts),
        localhost,
      };
    });
    this.folders = [...new Set(this.plays.map(({ play }) => play.folder))];
    this.libraries = [
      ...config.list('DEFAULT_ROLES_PATH'),
      ...this.folders.flatMap((folder) => [join(folder, 'roles'), ...collectionRoots(scopes, folder)]),
    ].filter((folder) => isInside(root, folder) && !this.folders.some((own) => isInside(folder, own)));
    const sendable = snapshot.files.map(({ path }) => path).filter((path) => this.maySend(join(root, path)));
    this.files = new FolderIndex(root, sendable, snapshot.folders);
    this.grants = settings.grants.map((grant, index) => ({
      grant,
      to: new Set(matchAt(inventory, grant.to, settings.at('grants', index))),
    }));
    for (const host of new Set([...inventory.hosts, ...LOCAL_NAMES])) this.notePersonal(host);
  }

  openScopes(project: Project): Scopes {
    const { config, inventory, extraVars, snapshot } = this.revision;
    const sources = { project, config, inventory, extraVars, outside: this.outside, options: this.options, warn() {} };
    return new Scopes(sources, dirname(resolve(this.root, snapshot.playbooks[0] ?? '')));
  }

  load(scopes: Scopes): Play[] {
    // An include's faults count only where it is reached, so they are not passed on here.
    scopes.onFault = this.setting.onFault;
    const plays = this.revision.snapshot.playbooks.flatMap((name) => loadPlaybook(scopes, name, this.root));
    scopes.onFault = undefined;
    return plays;
  }

  /** Whether every host runs the plays that are for localhost. */
  get runsLocalhostPlays(): boolean {
    const chosen = this.revision.settings.localhost_plays;
    return chosen ? chosen === 'each-host' : this.plays.every(({ localhost, hosts }) => localhost || hosts.size === 0);
  }

  grantsOf(host: string): Grant[] {
    return this.grants.filter(({ to }) => to.has(host)).map(({ grant }) => grant);
  }

  /** A path as the project's author knows it. */
  nameOf(path: string): string {
    return relative(this.root, path);
  }

  isLocal(host: string): boolean {
    return LOCAL_NAMES.includes(host);
  }

  isEncrypted(path: string): boolean {
    return this.remember(this, path, () => this.revision.project.isEncrypted(path));
  }

  /** Whether a file is a vault or has `!vault` values. It is read whole. */
  holdsVault(path: string): boolean {
    return this.remember(this, `vault ${path}`, () => this.revision.project.files.read(path).includes(VAULT_MARK));
  }

  /** The files that towline.yml grants, whatever the plays name. */
  filesGranted(grants: readonly Grant[]): string[] {
    return grants.flatMap((grant) =>
      this.remember(grant, 'files', () => {
        const globs = grant.files.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/*`]);
        const all = globs.length > 0 ? this.files.filesUnder(this.root) : [];
        return all.filter((path) => globs.some((glob) => fnmatch(this.nameOf(path), glob)));
      }),
    );
  }

  /** A number that tells objects apart in a key. */
  idOf(object: object): number {
    return this.remember(object, 'id', () => this.count++);
  }

  /** What `make` gave the first time for this owner and key. */
  remember<T>(owner: object, key: string, make: () => T): T {
    const known = this.remembered.getOrInsertComputed(owner, () => new Map<string, unknown>());
    return known.getOrInsertComputed(key, make) as T;
  }

  /** Whether a file may go to a host that names it. Other files than variables may be kept under `host_vars` too. */
  mayName(path: string): boolean {
    if (this.files.kind(path) === 'file') return true;
    const extensions = ['', ...this.revision.config.list('YAML_FILENAME_EXTENSIONS')];
    return (
      this.revision.entries.has(path) && VARIABLE_FOLDERS.test(this.nameOf(path)) && !extensions.includes(extname(path))
    );
  }

  private maySend(path: string): boolean {
    const { root, entries, inventory, config, snapshot } = this.revision;
    const name = path.slice(root.length + 1);
    const own = path === config.file || /^towline\.ya?ml$/.test(name);
    const extra = snapshot.extraVariables.includes(`@${name}`);
    const isSource = inventory.setting.sources.some((source) => isInside(source, path));
    return entries.has(path) && !own && !extra && !isSource && !VARIABLE_FOLDERS.test(name);
  }

  private notePersonal(host: string): void {
    this.revision.advance();
    for (const { group, values } of this.revision.inventory.layersWith(host, this.folders, [])) {
      for (const [name, raw] of group ? [] : values) {
        this.personal.add(String(name));
        if (!isInert(raw)) this.lively.add(String(name));
      }
    }
  }
}
