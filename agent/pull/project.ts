import { dirname, join, relative } from 'node:path';
import type { ProjectFiles } from '#shared/project/files.ts';
import { FolderIndex } from '#shared/project/folder-index.ts';
import { asSecrets, openProject } from '#shared/project/open.ts';
import type { Project } from '#shared/project/project.ts';
import { encodeText } from '#shared/python/codecs.ts';
import { isInside, portablePath } from '#shared/scope/paths.ts';
import { withPlays } from '#shared/scope/plays.ts';
import {
  CONNECTION_SECRET,
  connectionSecret,
  undeclaredInput,
  unreachedSecret,
  unsentFile,
} from '#shared/scope/refusals.ts';
import { WithheldError } from '#shared/values/absence.ts';
import type { RawDict } from '#shared/values/value.ts';
import { isVault } from '#shared/vault/format.ts';
import type { Vault } from '#shared/vault/vault.ts';
import { decodeTrusted } from '#shared/wire/codec.ts';
import { type Content, vaultDigest } from '#shared/wire/content.ts';
import { diskFiles } from '../project/disk-files.ts';
import { diskParseCache } from '../project/parse-cache.ts';

/** The project as a host has it: every name can be found, and only what was sent can be read. */
export class SentFiles implements ProjectFiles {
  private readonly content: Content;
  private readonly root: string;
  /** Paths outside the project that tasks in the controller's place have made in this run. */
  readonly staged: Set<string> = new Set();
  private readonly sent: ReadonlySet<string>;
  private index: FolderIndex | undefined;

  constructor(content: Content, root: string) {
    this.content = content;
    this.root = root;
    this.sent = new Set(content.tree.files.map(({ path }) => join(root, path)));
  }

  private get names(): FolderIndex {
    const { catalogue, tree } = this.content;
    this.index ??= new FolderIndex(this.root, catalogue.files, tree.folders);
    return this.index;
  }

  /** Where a path's content is on this machine; nothing for a file of the project that was not sent. */
  locate(path: string): string | undefined {
    const { root, content, staged } = this;
    if (this.sent.has(path) || [...staged].some((folder) => isInside(folder, path))) return path;
    if (isInside(root, path)) return undefined;
    const name = portablePath(path, root);
    if (Object.hasOwn(content.secrets.files, name)) return join(root, content.secrets.files[name] as string);
    // A search for '../x' passes by here on its way to the project.
    if (isInside(dirname(root), path)) return undefined;
    throw new WithheldError(undeclaredInput('files', name));
  }

  private readable(path: string): string {
    const found = this.locate(path);
    if (found) return found;
    throw new WithheldError(unsentFile(relative(this.root, path)));
  }

  /** Where a file is, or a folder of which nothing is missing. */
  whole(path: string): string {
    if (this.names.kind(path) !== 'directory') return this.readable(path);
    for (const file of this.names.filesUnder(path)) this.readable(file);
    return path;
  }

  kind(path: string): 'file' | 'directory' | undefined {
    const found = this.locate(path);
    return (found ? diskFiles.kind(found) : undefined) ?? this.names.kind(path);
  }

  list(path: string): string[] {
    const found = this.locate(path);
    return found ? diskFiles.list(found) : this.names.list(path);
  }

  read(path: string, atLeast?: number): Buffer {
    return diskFiles.read(this.readable(path), atLeast);
  }

  info(path: string): ReturnType<ProjectFiles['info']> {
    return diskFiles.info(this.names.kind(path) === 'directory' ? path : this.readable(path));
  }
}

/** The host has no password. It has the text of the `!vault` values that it needs, and of no other. */
function sentVault({ secrets }: Content): Vault {
  return {
    open(vaultText) {
      // The server puts the variable's name in the place of a connection password.
      if (CONNECTION_SECRET.test(vaultText)) throw new WithheldError(connectionSecret(vaultText));
      const text = secrets.inline[vaultDigest(vaultText)];
      if (text === undefined) throw new WithheldError(unreachedSecret('NAME'));
      return encodeText(text);
    },
  };
}

export function openSentProject(content: Content, root: string, files: SentFiles): Project {
  const opened = new Set(content.tree.files.filter(({ secret }) => secret).map(({ path }) => join(root, path)));
  const isOpened = (path: string): boolean => opened.has(files.locate(path) ?? '');
  const cached = openProject(files, sentVault(content), { cache: diskParseCache() });
  const uncached = openProject(files, sentVault(content));
  const project: Project = {
    ...cached,
    isEncrypted: (path) => isOpened(path) || cached.isEncrypted(path),
    readFile(path) {
      const [content, encrypted] = [files.read(path), isOpened(path)];
      // What lies on disk for an encrypted file of variables is only its header.
      if (!encrypted && isVault(content)) throw new WithheldError(unsentFile(relative(root, path)));
      return { content, encrypted };
    },
    readText: (path) => project.readFile(path).content.toString(),
    readYaml: (path) => (isOpened(path) ? uncached : cached).readYaml(path),
    readVariables(path) {
      const sent = content.secrets.variableFiles[relative(root, path)];
      if (sent) return decodeTrusted(sent, root) as RawDict;
      return isOpened(path) ? asSecrets(uncached.readVariables(path), path) : cached.readVariables(path);
    },
    onDisk: (path) => files.whole(path),
  };
  return withPlays(project, root, new Set(content.tree.plays));
}
