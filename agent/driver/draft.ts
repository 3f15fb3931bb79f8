import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  futimesSync,
  openSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import type { LocalHost } from '../host/local-host.ts';
import { hasSelinux, type Ownership } from '../module/attributes.ts';
import type { Content } from '../module/change.ts';
import { piecesOf } from '../module/content.ts';

/** A name that programs reading a whole folder pass over. The extension stays, since some validators go by it. */
export function draftName(path: string): string {
  return `.towline-${Math.random().toString(36).slice(2, 12)}${extname(path).slice(0, 16)}`;
}

export function isDraftName(name: string): boolean {
  return /^\.towline-[0-9a-z]{1,10}(\..*)?$/.test(name);
}

export async function pour(host: LocalHost, content: Content, fd: number): Promise<void> {
  for await (const piece of piecesOf(host, content)) writeFileSync(fd, piece);
}

/** A new file beside the one that it may replace, private until it is given its attributes. */
export class Draft {
  private readonly host: LocalHost;
  private readonly destination: string;
  private readonly fd: number;
  /** Through the pinned folder. */
  private readonly entry: string;
  private placed = false;

  constructor(host: LocalHost, destination: string) {
    this.host = host;
    this.destination = destination;
    this.entry = join(dirname(destination), draftName(destination));
    this.fd = openSync(this.entry, 'wx', 0o600);
  }

  get name(): string {
    return basename(this.entry);
  }

  fill(content: Content): Promise<void> {
    return pour(this.host, content, this.fd);
  }

  /** A user who may replace a file may not always give it away. Ansible lets that pass unless an owner was asked for. */
  own({ uid, gid }: Ownership, old: Stats | undefined): void {
    if (old) {
      try {
        fchownSync(this.fd, old.uid, old.gid);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
      }
    }
    if (uid !== undefined || gid !== undefined) fchownSync(this.fd, uid ?? -1, gid ?? -1);
  }

  /** Takes over the old file's ACL, label and extended attributes, which Node cannot read. Tells why, if it could not. */
  async inherit(old: Stats, mode: number): Promise<string | undefined> {
    if (!this.host.can(this.destination, constants.R_OK)) return 'it cannot be read';
    const source = openSync(this.destination, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    // cp sets the old mode too. For that moment it must not open the new content to more readers than are meant to have it.
    const narrowing = (old.mode & ~mode & 0o044) !== 0 && (this.host.uid === 0 || this.host.uid === old.uid);
    try {
      if (narrowing) fchmodSync(source, old.mode & 0o7777 & (mode | ~0o044));
      const kept = `--preserve=mode,xattr${hasSelinux(this.host) ? ',context' : ''}`;
      const argv = [this.host.which('cp') ?? '/bin/cp', '--attributes-only', kept, '/dev/fd/3', '/dev/fd/4'];
      const { rc, stderr } = await this.host.query({ argv, env: { LC_ALL: 'C' } }, { files: [source, this.fd] });
      // Capabilities were granted to the old content, and any chown drops them.
      fchownSync(this.fd, -1, -1);
      return rc === 0 || stderr.includes('not supported') ? undefined : stderr.trim();
    } finally {
      if (narrowing) fchmodSync(source, old.mode & 0o7777);
      closeSync(source);
    }
  }

  setMode(mode: number): void {
    fchmodSync(this.fd, mode);
  }

  setTimes(access: number, modification: number): void {
    futimesSync(this.fd, access, modification);
  }

  replace(): void {
    fsyncSync(this.fd);
    renameSync(this.entry, this.destination);
    this.placed = true;
  }

  /** Puts it in the same folder under a name that must be free. */
  keepAs(name: string): void {
    fsyncSync(this.fd);
    renameSync(this.entry, join(dirname(this.entry), name));
    this.placed = true;
  }

  close(): void {
    closeSync(this.fd);
    if (!this.placed) rmSync(this.entry, { force: true });
  }
}
