import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { TowlineError } from '#shared/source/error.ts';
import { MAX_PROJECT_FILES, type Snapshot } from '#shared/wire/snapshot.ts';

/** What tools leave beside a project. Deeper down, such a name may be something that a role copies. */
const CLUTTER = [
  '**/.git',
  '**/__pycache__',
  '.{hg,svn,vagrant,terraform,tox,venv,direnv,idea,vscode}',
  'venv',
  'node_modules',
  '*.retry',
];

export function isUnder(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

async function hashFile(path: string): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(path)) digest.update(chunk);
  return digest.digest('hex');
}

interface GatheringRules {
  /** Globs of paths in the project. */
  readonly ignore: readonly string[];
  /** Real paths that are never published. */
  readonly secret: ReadonlySet<string>;
  /** The real path under which repositories are checked out. No link leads out of it. */
  readonly fetched: string;
  /** The project itself was fetched, so nothing else on this machine is read. */
  readonly confined: boolean;
  warn(message: string): void;
}

/** The files of a snapshot, taken from anywhere on disk. Links are followed. */
export class Gathering {
  readonly files = new Map<string, Snapshot['files'][number]>();
  readonly folders: string[] = [];
  /** Where each hash's content lies. */
  readonly places = new Map<string, string>();
  private readonly ignores: (path: string) => boolean;

  constructor(private readonly rules: GatheringRules) {
    this.ignores = picomatch([...CLUTTER, ...rules.ignore.map((glob) => glob.replace(/^\/|\/$/g, ''))], { dot: true });
  }

  /** The real path, if there is one that may be read. */
  async reach(path: string): Promise<string | undefined> {
    const real = await realpath(path).catch(() => undefined);
    const { fetched, confined } = this.rules;
    if (real === undefined || !(confined || isUnder(path, fetched))) return real;
    // A checkout's own .git holds its URL, and with it any password.
    return isUnder(real, fetched) && !/\/\.git(\/|$)/.test(real.slice(fetched.length)) ? real : undefined;
  }

  /** Takes a file or folder in as `path`, which is empty for the project itself. */
  async add(from: string, path: string, above: readonly string[] = []): Promise<void> {
    if (path && this.ignores(path)) return;
    const real = await this.reach(from);
    if (real === undefined)
      return this.rules.warn(`${path} is left out: it is a link that leads nowhere, or out of its repository`);
    if (above.includes(real) || this.rules.secret.has(real)) return;
    const found = await stat(real);
    if (found.isDirectory()) {
      const names = (await readdir(real)).sort();
      if (names.length === 0 && path) this.folders.push(path);
      for (const name of names) await this.add(join(real, name), join(path, name), [...above, real]);
    } else if (found.isFile()) {
      const hash = await hashFile(real);
      // Git records only whether a file is executable; the rest would be the umask of whoever fetched it.
      const mode = isUnder(real, this.rules.fetched) ? (found.mode & 0o100 ? 0o755 : 0o644) : found.mode & 0o7777;
      this.files.set(path, { path, hash, size: found.size, mode });
      this.places.set(hash, real);
    }
    if (this.files.size + this.folders.length <= MAX_PROJECT_FILES) return;
    throw new TowlineError(`A project may have at most ${MAX_PROJECT_FILES} files`, {
      hint: "Leave some out with 'ignore' in towline.yml.",
    });
  }
}
