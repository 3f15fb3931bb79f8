/** The one way that `shared/` reads a project: a folder on disk, or a published revision. Paths are absolute. */
export interface ProjectFiles {
  /** Follows links. */
  kind(path: string): 'file' | 'directory' | undefined;
  /** A folder's entries, sorted. */
  list(path: string): string[];
  /** With `atLeast`, the answer may stop after that many bytes. */
  read(path: string, atLeast?: number): Buffer;
  /** Permission bits, size in bytes, and modification time in seconds. */
  info(path: string): { mode: number; size: number; mtime: number; uid: number };
  /** What else `filetree` tells of a path, without following a link. Where this is missing, all belongs to root. */
  describe?(path: string): { uid: number; gid: number; owner: string; group: string; ctime: number; link?: string };
}
