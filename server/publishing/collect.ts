import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Config } from '#shared/config/config.ts';
import type { ProjectFiles } from '#shared/project/files.ts';
import { isInside } from '#shared/scope/paths.ts';
import { type LoadedSettings, loadSettings } from '#shared/settings/load.ts';
import { TowlineError } from '#shared/source/error.ts';
import { mapPaths, type PortableConfig } from '#shared/wire/config.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import { BUNDLED, bundleDependencies, type DependencySetting } from './dependencies.ts';
import { Gathering } from './gathering.ts';

/** What the flags of `publish` say. Paths are absolute, or start from the project. */
export interface Choices {
  readonly playbooks: readonly string[];
  readonly inventories: readonly string[];
  readonly extraVariables: readonly string[];
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
}

/** What only the publishing command may do, on the operator's own machine. */
export interface Publisher {
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Told how many files have been read so far. */
  onFile(count: number): void;
  /** Expands `~` and variables. */
  expand(path: string): string;
  /** Loads the inventory, and gives each script's run. */
  runScripts(sources: readonly string[]): Promise<{ file: string; args: readonly string[]; printed: string }[]>;
}

interface CollectSetting extends DependencySetting {
  readonly files: ProjectFiles;
  /** Without one, the project lies in `scratch`, and nothing else on this machine is read. */
  readonly publisher?: Publisher | undefined;
}

export interface Collected {
  readonly snapshot: Snapshot;
  /** Where each hash's content lies on disk. */
  readonly places: ReadonlyMap<string, string>;
}

/** Where inventories and files of variables from elsewhere lie in a snapshot. */
export const OUTSIDE = '.towline/outside';
const USUAL_PLAYBOOKS = ['site.yml', 'site.yaml', 'local.yml', 'playbook.yml'];
export const USUAL_INVENTORIES: readonly string[] = ['inventory', 'hosts'].flatMap((name) =>
  ['', '.ini', '.yml', '.yaml'].map((ending) => name + ending),
);
/** Inputs travel in the snapshot itself. */
const MAX_INPUT_MEBIBYTES = 16;
/** Settings that concern the publisher's terminal or passwords, not a run. */
const PRIVATE_SETTINGS = /COLOR|PASSWORD_FILE|ASK_|VAULT_(IDENTITY|ENCRYPT)|HOST_LIST/;

function portable({ given, file }: Config, root: string, paths: readonly string[]): PortableConfig {
  const inner = (path: string): string | undefined => (isInside(root, path) ? relative(root, path) || '.' : undefined);
  const settings = mapPaths(
    Object.fromEntries(Object.entries(given).filter(([name]) => !PRIVATE_SETTINGS.test(name))),
    inner,
  );
  for (const [name, bundled] of [
    ['DEFAULT_ROLES_PATH', BUNDLED.roles],
    ['COLLECTIONS_PATHS', BUNDLED.collections],
  ] as const) {
    const used = paths.some((path) => isInside(bundled, path)) ? [bundled] : [];
    settings[name] = [...((settings[name] ?? []) as readonly string[]), ...used];
  }
  return { given: settings, file: (file && inner(file)) ?? null };
}

async function passwordFiles({ config, root, publisher }: CollectSetting): Promise<Set<string>> {
  const named = Object.entries(config.given).flatMap(([name, value]) =>
    name.endsWith('PASSWORD_FILE') && value ? [String(value)] : [],
  );
  const identities = config
    .list('DEFAULT_VAULT_IDENTITY_LIST')
    .map((identity) => identity.slice(identity.indexOf('@') + 1));
  const paths = [...named, ...identities].map((path) => resolve(root, publisher?.expand(path) ?? path));
  return new Set(await Promise.all(paths.map((path) => realpath(path).catch(() => path))));
}

type Folder = Pick<CollectSetting, 'files' | 'root' | 'config'>;

/** What a project runs, and where, if no flag says. */
export function defaultsOf(
  settings: LoadedSettings,
  { files, root, config }: Folder,
): Pick<Choices, 'playbooks' | 'inventories'> {
  const playbook = USUAL_PLAYBOOKS.find((name) => files.kind(join(root, name)) === 'file');
  const inventory = config.given.DEFAULT_HOST_LIST
    ? undefined
    : USUAL_INVENTORIES.find((name) => files.kind(join(root, name)));
  return {
    playbooks: [settings.playbook ?? playbook ?? []].flat(),
    inventories: [settings.inventory ?? inventory ?? config.list('DEFAULT_HOST_LIST')].flat(),
  };
}

function placePlaybooks(chosen: readonly string[], { root }: Folder): string[] {
  if (chosen.length === 0)
    throw new TowlineError(`${basename(root)} has no site.yml`, {
      hint: 'Name the playbook with --playbook, or in towline.yml.',
    });
  return chosen.map((name) => {
    if (!isInside(root, resolve(root, name))) throw new TowlineError(`the playbook ${name} is outside the project`);
    return relative(root, resolve(root, name)) || '.';
  });
}

function placeInventories(chosen: readonly string[], { files, root }: Folder): string[] {
  return chosen.flatMap((source) => {
    if (files.kind(resolve(root, source))) return [resolve(root, source)];
    if (source.includes(',')) return [source];
    if (source === '/etc/ansible/hosts') return [];
    throw new TowlineError(`the inventory ${source} does not exist`);
  });
}

function captureInputs(
  { inputs, at }: LoadedSettings,
  { publisher, files, warn }: CollectSetting,
): Pick<Snapshot, 'env' | 'outsideFiles'> {
  if (!publisher) {
    if (inputs.env.length + inputs.files.length === 0) return { env: {}, outsideFiles: {} };
    throw new TowlineError('inputs are never captured on the server', {
      at: at('inputs'),
      hint: "Publish this project from a folder, with 'towline publish'.",
    });
  }
  const read = (written: string, index: number): [string, string][] => {
    const [path, place] = [publisher.expand(written), at('inputs', 'files', index)];
    const [kind, most] = [files.kind(path), MAX_INPUT_MEBIBYTES * 2 ** 20];
    if (!kind) warn(`the input ${written} does not exist, so hosts will not find it either`, place);
    const content = kind === 'file' ? files.read(path, most + 1) : undefined;
    if (kind && !(content && content.length <= most))
      throw new TowlineError(`an input must be a file of at most ${MAX_INPUT_MEBIBYTES} MiB`, { at: place });
    return content ? [[written, content.toString('base64')]] : [];
  };
  return {
    env: Object.fromEntries(inputs.env.map((name) => [name, publisher.env[name] ?? null])),
    outsideFiles: Object.fromEntries(inputs.files.flatMap(read)),
  };
}

/** Takes a snapshot of a project on disk, with the inventories, variable files, roles and collections that it uses elsewhere. */
export async function collect(choices: Choices, setting: CollectSetting): Promise<Collected> {
  const { root, files, publisher, scratch, warn } = setting;
  const settings = loadSettings(files, root);
  const defaults = defaultsOf(settings, setting);
  const playbooks = placePlaybooks(choices.playbooks.length > 0 ? choices.playbooks : defaults.playbooks, setting);
  const sources = placeInventories(
    choices.inventories.length > 0 ? choices.inventories : defaults.inventories,
    setting,
  );
  const inputs = captureInputs(settings, setting);
  const secret = await passwordFiles(setting);
  const gathering = new Gathering({
    ignore: settings.ignore,
    secret,
    fetched: scratch,
    confined: !publisher,
    warn,
    onFile: publisher?.onFile,
  });
  await gathering.add(root, '');

  const mounts = new Map([[root, '']]);
  const inner = (path: string): string => {
    const [from = root, to = ''] = [...mounts].find(([folder]) => isInside(folder, path)) ?? [];
    return join(to, relative(from, path));
  };
  async function bring(path: string, beside: readonly string[]): Promise<string> {
    if (!isInside(root, path)) {
      if (!files.kind(path)) throw new TowlineError(`${path} does not exist`);
      const folder = `${OUTSIDE}/${mounts.size}`;
      mounts.set(path, join(folder, basename(path)));
      const names = [basename(path), ...(files.kind(path) === 'file' ? beside : [])];
      for (const name of names)
        if (files.kind(join(dirname(path), name))) await gathering.add(join(dirname(path), name), join(folder, name));
    }
    return inner(path);
  }
  const inventories: string[] = [];
  for (const source of sources)
    inventories.push(source.startsWith('/') ? await bring(source, ['group_vars', 'host_vars']) : source);
  const extraVariables: string[] = [];
  for (const text of choices.extraVariables)
    extraVariables.push(text.startsWith('@') ? `@${await bring(resolve(root, text.slice(1)), [])}` : text);
  await bundleDependencies(gathering, setting);

  const gathered = [...gathering.files.values()];
  const scripted = gathered.some(
    ({ path, mode }) => mode & 0o111 && inventories.some((source) => source === '.' || isInside(source, path)),
  );
  const runs = scripted && publisher ? await publisher.runScripts(sources) : [];
  const scripts = Object.fromEntries(
    runs.map(({ file, args, printed }) => [[inner(file), ...args].join(' '), printed]),
  );
  const selection = { tags: [...choices.tags], skipTags: [...choices.skipTags] };
  const config = portable(setting.config, root, [...gathering.files.keys()]);
  return {
    snapshot: {
      files: gathered,
      folders: gathering.folders,
      playbooks,
      inventories,
      scripts,
      config,
      extraVariables,
      ...selection,
      ...inputs,
    },
    places: gathering.places,
  };
}
