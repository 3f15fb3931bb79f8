import type { Raw, RawDict } from '../values/value.ts';
import type { ProjectFiles } from './files.ts';

export interface OpenedFile {
  readonly content: Buffer;
  /** It is stored as a vault. */
  readonly encrypted: boolean;
}

/** A project's files as Ansible reads them: vault opened, YAML parsed once. Paths are absolute. */
export interface Project {
  readonly files: ProjectFiles;
  /** Whether the whole file is a vault. Reads only its first bytes. */
  isEncrypted(path: string): boolean;
  /** The content, decrypted if it is a vault. */
  readFile(path: string): OpenedFile;
  readText(path: string): string;
  /** For a project that is not all on this machine's disk: where a module can read this file, or all of this folder. */
  onDisk?(path: string): string;
  /** A YAML or JSON file with its positions recorded, its Jinja as Templates and its `!vault` values as Secrets. */
  readYaml(path: string): Raw;
  /** A file of variables. In an encrypted file each of them is a Secret. */
  readVariables(path: string): RawDict;
}
