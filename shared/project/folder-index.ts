import { basename, dirname, join } from 'node:path';

/** The folders that a list of paths implies. */
export class FolderIndex {
  private readonly files: Set<string>;
  private readonly folders = new Map<string, Set<string>>();

  /** The paths are relative to `root`; those in questions and answers are absolute. */
  constructor(root: string, files: readonly string[], emptyFolders: readonly string[]) {
    this.files = new Set(files.map((path) => join(root, path)));
    this.folders.set(root, new Set());
    for (const path of this.files) this.enter(path);
    for (const path of emptyFolders) this.folder(join(root, path));
  }

  private enter(path: string): void {
    this.folder(dirname(path)).add(basename(path));
  }

  private folder(path: string): Set<string> {
    let names = this.folders.get(path);
    if (!names) {
      names = new Set();
      this.folders.set(path, names);
      this.enter(path);
    }
    return names;
  }

  kind(path: string): 'file' | 'directory' | undefined {
    if (this.files.has(path)) return 'file';
    return this.folders.has(path) ? 'directory' : undefined;
  }

  list(path: string): string[] {
    return [...(this.folders.get(path) ?? [])].sort();
  }

  /** A file itself, or every file below a folder. */
  filesUnder(path: string): string[] {
    return this.files.has(path) ? [path] : this.list(path).flatMap((name) => this.filesUnder(join(path, name)));
  }
}
