import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import picomatch from 'picomatch';
import { isInside } from '#shared/scope/paths.ts';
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

const MAX_SETTINGS_BYTES = 2 ** 20;
const READS_AT_ONCE = 16;

/** For the files that are parsed to take a snapshot, which a server that follows a branch does in its own process. */
export function limitSettings(file: string, size: number): void {
  if (size > MAX_SETTINGS_BYTES)
    throw new TowlineError('a file of settings or requirements may have at most 1 MiB', {
      at: { file, line: 1, column: 1 },
    });
}

type Measures = Pick<Snapshot['files'][number], 'hash' | 'size'>;

/** The size is that of what was read, since the file may be growing. */
async function measure(path: string): Promise<Measures> {
  const [digest, stream] = [createHash('sha256'), createReadStream(path)];
  for await (const chunk of stream) digest.update(chunk);
  return { hash: digest.digest('hex'), size: stream.bytesRead };
}

interface FoundFile {
  readonly real: string;
  readonly mode: number;
  measures?: Promise<Measures>;
}

/** A socket or a device has neither names nor a mode. */
type Found = FoundFile | { readonly real: string; readonly names?: readonly string[] };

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
  readonly onFile?: ((count: number) => void) | undefined;
}

/** The files of a snapshot, taken from anywhere on disk. Links are followed. */
export class Gathering {
  private readonly rules: GatheringRules;
  readonly files = new Map<string, Snapshot['files'][number]>();
  readonly folders: string[] = [];
  /** Where each hash's content lies. */
  readonly places = new Map<string, string>();
  /** Links can lead to one place a great many times. */
  private readonly found = new Map<string, Found | undefined>();
  private visits = 0;
  private readonly ignores: (path: string) => boolean;

  constructor(rules: GatheringRules) {
    this.rules = rules;
    this.ignores = picomatch([...CLUTTER, ...rules.ignore.map((glob) => glob.replace(/^\/|\/$/g, ''))], { dot: true });
  }

  /** The real path, if there is one that may be read. */
  async reach(path: string): Promise<string | undefined> {
    const real = await realpath(path).catch(() => undefined);
    const { fetched, confined } = this.rules;
    if (real === undefined || !(confined || isInside(fetched, path))) return real;
    // A checkout's own .git holds its URL, and with it any password.
    return isInside(fetched, real) && !/\/\.git(\/|$)/.test(real.slice(fetched.length)) ? real : undefined;
  }

  /** Takes a file or folder in as `path`, which is empty for the project itself. */
  async add(from: string, path: string): Promise<void> {
    // Nothing is read until all is counted, so too many files are refused quickly.
    const listed: [string, FoundFile][] = [];
    await this.list(from, path, [], listed);
    const read = async ([path, file]: [string, FoundFile]): Promise<unknown> => {
      file.measures ??= measure(file.real);
      return [file.real, { path, ...(await file.measures), mode: file.mode }];
    };
    for await (const [real, file] of Readable.from(listed).map(read, { concurrency: READS_AT_ONCE })) {
      this.files.set(file.path, file);
      this.places.set(file.hash, real);
      this.rules.onFile?.(this.files.size);
    }
  }

  private async list(
    from: string,
    path: string,
    above: readonly string[],
    listed: [string, FoundFile][],
  ): Promise<void> {
    if (path && this.ignores(path)) return;
    if (++this.visits > MAX_PROJECT_FILES) {
      throw new TowlineError(
        `A project may have at most ${MAX_PROJECT_FILES} files and folders, and passes that at ${path}`,
        {
          hint: "Leave some out with 'ignore' in towline.yml. What links lead to counts each time.",
        },
      );
    }
    if (!this.found.has(from)) this.found.set(from, await this.examine(from, above.length > 0));
    const found = this.found.get(from);
    if (!found)
      return this.rules.warn(`${path} is left out: it is a link that leads nowhere, or out of its repository`);
    const { real } = found;
    if (above.includes(real) || this.rules.secret.has(real)) return;
    if (above[0] && isInside(real, above[0]))
      return this.rules.warn(`${path} is left out: it is a link to a folder that holds the project`);
    if ('mode' in found) return void listed.push([path, found]);
    if (found.names?.length === 0 && path) this.folders.push(path);
    for (const name of found.names ?? []) await this.list(join(real, name), join(path, name), [...above, real], listed);
  }

  /** Resolving a path takes a call for each of its parts, so one in a folder that is already resolved is spared that. */
  private async examine(from: string, inRealFolder: boolean): Promise<Found | undefined> {
    const own = inRealFolder ? await lstat(from).catch(() => undefined) : undefined;
    const isReal = own?.isSymbolicLink() === false;
    const real = isReal ? from : await this.reach(from);
    if (real === undefined) return undefined;
    const status = isReal ? own : await stat(real);
    if (status.isDirectory()) return { real, names: (await readdir(real)).sort() };
    // Git records only whether a file is executable; the rest would be the umask of whoever fetched it.
    const mode = isInside(this.rules.fetched, real) ? (status.mode & 0o100 ? 0o755 : 0o644) : status.mode & 0o7777;
    return status.isFile() ? { real, mode } : { real };
  }
}
