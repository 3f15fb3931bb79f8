import { join, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { loadInventory } from '#shared/inventory/load.ts';
import type { ProjectFiles } from '#shared/project/files.ts';
import { FolderIndex } from '#shared/project/folder-index.ts';
import { onDuplicateKey, openProject } from '#shared/project/open.ts';
import { limitFileSize } from '#shared/project/size.ts';
import { loadSettings } from '#shared/settings/load.ts';
import { ParseError, TowlineError } from '#shared/source/error.ts';
import type { Sources } from '#shared/source/explanation.ts';
import type { Position } from '#shared/source/position.ts';
import { readExtraVars } from '#shared/variables/extra-vars.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { isVault } from '#shared/vault/format.ts';
import { passwordVault } from '#shared/vault/vault.ts';
import { openRunConfig } from '#shared/wire/config.ts';
import type { TreeFile } from '#shared/wire/content.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import type { Revision } from '../scope/seam.ts';
import { REVISION_ROOT } from './job.ts';

/** With `atLeast`, the answer may stop after that many bytes. */
export type ReadBlob = (hash: string, atLeast?: number) => Buffer;

interface RevisionSetting {
  readonly read: ReadBlob;
  readonly vaultKeys: readonly VaultKey[];
  warn(message: string, at?: Position): void;
  readonly advance?: Revision['advance'];
}

/** The loader reads a file again at each use, to see whether it has changed. */
const KEPT_BYTES = 32 * 2 ** 20;
/** Room for the line end and spaces around a password. */
const PASSWORD_PADDING = 8;

function holdsPassword({ hash, size }: TreeFile, { read, vaultKeys }: RevisionSetting): boolean {
  return vaultKeys.some(({ password }) => {
    const text = Buffer.from(password).toString('latin1');
    return (
      size >= text.length && size <= text.length + PASSWORD_PADDING && read(hash).toString('latin1').trim() === text
    );
  });
}

function revisionFiles(
  entries: ReadonlyMap<string, TreeFile>,
  empty: readonly string[],
  { read, advance }: RevisionSetting,
): ProjectFiles {
  const index = new FolderIndex(
    REVISION_ROOT,
    [...entries.values()].map(({ path }) => path),
    empty,
  );
  function entry(path: string): TreeFile {
    const found = entries.get(resolve(path));
    if (!found) throw new TowlineError(`${relative(REVISION_ROOT, path)} is not in the project`);
    return found;
  }
  const kept = new LRUCache<string, Buffer>({ maxSize: KEPT_BYTES, sizeCalculation: ({ length }) => length + 1 });
  function content(path: string, atLeast: number | undefined): Buffer {
    const { hash, size } = entry(path);
    const known = kept.get(hash);
    if (known) return known;
    if (atLeast === undefined) limitFileSize(relative(REVISION_ROOT, path), size);
    advance?.({ file: path, line: 1, column: 1 });
    const bytes = read(hash, atLeast);
    if (atLeast === undefined) kept.set(hash, bytes);
    return bytes;
  }
  return {
    kind: (path) => index.kind(resolve(path)),
    list: (path) => index.list(resolve(path)),
    read: content,
    info(path) {
      const { mode, size } = index.kind(resolve(path)) === 'directory' ? { mode: 0o755, size: 0 } : entry(path);
      return { mode, size, mtime: 0, uid: 0 };
    },
  };
}

function entriesOf({ files }: Snapshot): [string, TreeFile][] {
  return files.map((file) => [join(REVISION_ROOT, file.path), file]);
}

/** Quotes lines as they were published, so an excerpt never shows what a vault holds. */
export function revisionSources(snapshot: Snapshot, read: ReadBlob): Sources {
  return {
    root: REVISION_ROOT,
    line(file, line) {
      const found = snapshot.files.find(({ path }) => join(REVISION_ROOT, path) === file);
      const content = found && read(found.hash);
      return content && !isVault(content)
        ? new TextDecoder().decode(content).split(/\r?\n/, line)[line - 1]
        : undefined;
    },
  };
}

export function openRevision(snapshot: Snapshot, setting: RevisionSetting): Revision {
  const { vaultKeys, warn, advance = (): void => {} } = setting;
  const root = REVISION_ROOT;
  const entries = new Map(entriesOf(snapshot).filter(([, file]) => !holdsPassword(file, setting)));
  const files = revisionFiles(entries, snapshot.folders, setting);
  const config = openRunConfig(snapshot.config, root);
  const vault = passwordVault(vaultKeys, config.flag('DEFAULT_VAULT_ID_MATCH'));
  const project = openProject(files, vault, { onDuplicate: onDuplicateKey(config, warn) });
  const settings = loadSettings(files, root);
  const absolute = (path: string): string => resolve(root, path);
  function runScript(file: string, args: readonly string[]): string {
    const printed = snapshot.scripts[[relative(root, file), ...args].join(' ')];
    if (printed !== undefined) return printed;
    throw new ParseError('an inventory script never runs on the server', {
      at: { file, line: 1, column: 1 },
      hint: "Publish this project from a folder, with 'towline publish'.",
    });
  }
  const sources = snapshot.inventories.map((source) => (files.kind(absolute(source)) ? absolute(source) : source));
  const inventory = loadInventory(sources, { project, config, warn, runScript });
  const extraVars = snapshot.extraVariables.map((text) => readExtraVars(text, project, vault, absolute));
  return { root, snapshot, entries, project, vault, config, settings, inventory, extraVars, advance };
}
