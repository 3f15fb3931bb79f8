import { createReadStream, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { diskFiles } from '#agent/project/disk-files.ts';
import { Apart } from '#server/publishing/apart.ts';
import { type Choices, type Collected, collect, OUTSIDE, type Publisher } from '#server/publishing/collect.ts';
import { REVISION_ROOT, withoutRoot } from '#server/publishing/job.ts';
import type { ReadBlob } from '#server/publishing/revision.ts';
import { openRevision } from '#server/publishing/revision.ts';
import type { Revision } from '#server/scope/seam.ts';
import type { Config } from '#shared/config/config.ts';
import { expandPath } from '#shared/config/load.ts';
import { loadInventory } from '#shared/inventory/load.ts';
import { openProject } from '#shared/project/open.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { longJson } from '#shared/text/long-json.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { passwordVault } from '#shared/vault/vault.ts';
import { MAX_SNAPSHOT_MEBIBYTES, type Snapshot } from '#shared/wire/snapshot.ts';
import { showProgress, withProgress } from '../output/progress.ts';
import { runScript } from '../script.ts';
import { readVaultKeys, repeated, type VaultOptions, vaultSources } from '../vault-keys.ts';
import { openConfig, printWarning, type Warn } from '../workspace.ts';
import type { Connection } from './connection.ts';
import { projectRoot } from './project-root.ts';
import type { REHEARSALS } from './rehearsals.ts';

export interface ProjectFlags extends VaultOptions {
  readonly playbook?: readonly string[];
  readonly inventory?: readonly string[];
  readonly extraVars?: readonly string[];
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  /** For `check`, which goes on past a setting that is not supported. */
  readonly onFault?: (fault: TowlineError) => void;
}

export function addProjectOptions(command: Command): Command {
  return command
    .option('-p, --playbook <file>', 'what hosts run (default: from towline.yml, or site.yml)', repeated)
    .option('-i, --inventory <source>', 'an inventory (default: from towline.yml or ansible.cfg)', repeated)
    .option('-e, --extra-vars <variables>', 'variables as key=value, JSON, or @file', repeated)
    .option('-t, --tags <tags>', 'only the tasks with these tags', repeated)
    .option('--skip-tags <tags>', 'not the tasks with these tags', repeated);
}

/** `place` turns a path as it was typed into one that the collector can find. */
export function choicesOf(flags: ProjectFlags, place: (path: string) => string = String): Choices {
  const tags = (given: readonly string[] = []): string[] =>
    given.flatMap((list) => list.split(',').map((tag) => tag.trim())).filter(Boolean);
  return {
    playbooks: (flags.playbook ?? []).map(place),
    inventories: (flags.inventory ?? []).map(place),
    extraVariables: (flags.extraVars ?? []).map((text) => (text.startsWith('@') ? `@${place(text.slice(1))}` : text)),
    tags: tags(flags.tags),
    skipTags: tags(flags.skipTags),
  };
}

function publisherAt(root: string, config: Config, keys: () => Promise<VaultKey[]>): Publisher {
  return {
    env: process.env,
    onFile(count) {
      if (count % 100 === 0) showProgress(`Reading the project: ${count} files`);
    },
    expand: (path) => expandPath(path, root, { env: process.env, home: homedir() }),
    async runScripts(sources) {
      showProgress('');
      const runs: Awaited<ReturnType<Publisher['runScripts']>> = [];
      function record(file: string, args: readonly string[]): string {
        const printed = runScript(file, args, 'inventory script').toString();
        runs.push({ file, args, printed });
        return printed;
      }
      const project = openProject(diskFiles, passwordVault(await keys()));
      loadInventory(sources, { project, config, runScript: record, warn() {} });
      return runs;
    },
  };
}

interface Opened extends Collected {
  readonly read: ReadBlob;
  keys(): Promise<VaultKey[]>;
}

/** The server hangs up on a larger one, often before its answer has been read. */
function limitSnapshot(snapshot: Snapshot): void {
  if (Buffer.byteLength(longJson(snapshot)) <= MAX_SNAPSHOT_MEBIBYTES * 2 ** 20) return;
  throw new TowlineError(`The project's list of files and its inputs come to more than ${MAX_SNAPSHOT_MEBIBYTES} MiB`, {
    hint: "Move large files of 'inputs' into the project, or leave files out with 'ignore' in towline.yml.",
  });
}

/** `target` is the project's folder, or a playbook in it. Roles that were fetched from git last as long as `use`. */
async function withProject<T>(
  root: string,
  target: string,
  flags: ProjectFlags,
  warn: Warn,
  use: (opened: Opened) => Promise<T>,
): Promise<T> {
  const config = openConfig(root, warn, flags.onFault);
  // A path that is typed may start from the project or from here.
  const place = (path: string): string =>
    [resolve(root, path), resolve(path)].find((each) => diskFiles.kind(each)) ?? path;
  const choices = choicesOf(
    resolve(target) !== root ? { ...flags, playbook: [resolve(target), ...(flags.playbook ?? [])] } : flags,
    place,
  );
  let asked: Promise<VaultKey[]> | undefined;
  const keys = (): Promise<VaultKey[]> => (asked ??= readVaultKeys(vaultSources(flags, config), warn));
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'towline-publish-')));
  try {
    const publisher = publisherAt(root, config, keys);
    const collected = await withProgress('', () =>
      collect(choices, { root, config, files: diskFiles, scratch, local: true, publisher, warn }),
    );
    limitSnapshot(collected.snapshot);
    const read: ReadBlob = (hash, atLeast) => diskFiles.read(collected.places.get(hash) as string, atLeast);
    return await use({ ...collected, read, keys });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Opens a project just as the server would open it, but in this process. Its paths start with REVISION_ROOT. */
export function withRevision<T>(
  target: string,
  flags: ProjectFlags,
  warn: Warn,
  use: (revision: Revision) => T,
): Promise<T> {
  return withProject(projectRoot(target, false), target, flags, warn, async ({ snapshot, read, keys }) =>
    use(openRevision(snapshot, { read, vaultKeys: await keys(), warn })),
  );
}

/** Does a job on a project within the server's limits, with no server. Warnings and errors name the files on disk. */
export function rehearse<Name extends keyof typeof REHEARSALS>(
  target: string,
  flags: ProjectFlags,
  warn: Warn,
  name: Name,
  ...args: string[]
): Promise<ReturnType<(typeof REHEARSALS)[Name]>> {
  const root = projectRoot(target, false);
  return withProject(root, target, flags, warn, async ({ snapshot, places, read, keys }) => {
    function onDisk(at: Position | undefined): Position | undefined {
      if (!at?.file.startsWith(REVISION_ROOT)) return at;
      const name = withoutRoot(at.file);
      const brought = name.startsWith(OUTSIDE) ? snapshot.files.find(({ path }) => path === name) : undefined;
      return { ...at, file: places.get(brought?.hash ?? '') ?? join(root, name) };
    }
    const apart = new Apart({
      read: async (hash: string, atLeast?: number) => read(hash, atLeast),
      warn: async (message: string, at?: Position) => warn(message, onDisk(at)),
    });
    try {
      return (await apart.run(name, { snapshot, vaultKeys: await keys() }, ...args)) as ReturnType<
        (typeof REHEARSALS)[Name]
      >;
    } catch (error) {
      if (error instanceof TowlineError)
        Object.assign(error, { at: onDisk(error.at), message: withoutRoot(error.message) });
      throw error;
    } finally {
      await apart.stop();
    }
  });
}

const UPLOADS_AT_ONCE = 16;

/** Sends the files that the server lacks. */
export async function sendProject(
  server: Connection,
  target: string,
  flags: ProjectFlags,
): Promise<{ snapshot: Snapshot; root: string }> {
  const root = projectRoot(target, true);
  return withProject(root, target, flags, printWarning, async ({ snapshot, places }) => {
    const { hashes } = await server.send<{ hashes: string[] }>('POST', '/blobs/missing', {
      hashes: [...places.keys()],
    });
    const queue = hashes.values();
    let sent = 0;
    const progress = (): string => `Sent ${sent} of ${hashes.length} new files`;
    async function upload(): Promise<void> {
      for (const hash of queue) {
        await server.upload(`/blobs/${hash}`, createReadStream(places.get(hash) as string));
        sent++;
        showProgress(progress());
      }
    }
    await withProgress(progress(), () => Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, upload)));
    return { snapshot, root };
  });
}

/** For a request that has the server work out every host's share. */
export function whileLoading<T>(request: () => Promise<T>): Promise<T> {
  return withProgress('The server is loading the project', request);
}
