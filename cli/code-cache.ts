import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { cacheFolder } from '#shared/folders.ts';
import { replacePrivateFile } from '#shared/private-file.ts';
import { PROGRAM_FOLDER } from '#shared/program.ts';
import { remembered } from '#shared/text/remembered.ts';

/** The build ends each bundle with a comment that holds its digest. V8 itself checks only the source's length. */
const DIGEST_LENGTH = 32;
const { size, mtimeMs } = statSync(process.execPath, { throwIfNoEntry: false }) ?? {};
/** V8 takes code from another release of Node that has the same V8, and crashes on it. */
const NODE = ` ${process.version} ${size} ${mtimeMs}\n`;
/** A process that has become another user stores nothing, least of all in that user's home. */
const FIRST_UID = process.getuid?.();

function load(file: string, stamp: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(file);
    return stored.subarray(0, stamp.length).equals(stamp) ? stored.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

/** `known` is the length of the code that is stored already. */
function store(file: string, stamp: Buffer, script: Script, known: number): void {
  try {
    const code = script.createCachedData();
    if (code.length <= known * 1.01) return;
    replacePrivateFile(file, Buffer.concat([stamp, code]), { flush: true });
  } catch {
    // With a read-only or full disk the next start is slower, and no more.
  }
}

/**
 * A cache holds only the functions that have run, and the first run may have been `--help`. V8 does not tell whether it
 * has compiled more since, and to find out takes 10 ms: so a slow run does, and now and then a quick one.
 */
function mayHaveGrown(): boolean {
  return process.uptime() > 0.5 || Math.random() < 1 / 32;
}

const libraries = new Map<string, unknown>();

/** `require`, with a code cache for the libraries that the build keeps in files of their own. */
function requireLibrary(name: string): unknown {
  return remembered(libraries, name, () =>
    name.startsWith('./library-') ? runBundle(join(PROGRAM_FOLDER, name)) : require(name),
  );
}

/** Runs a bundle, which is CommonJS wrapped in a function, with V8's code cache, which is made at exit so that it holds the functions that ran. */
export function runBundle(path: string): unknown {
  const source = readFileSync(path);
  const stamp = Buffer.from(source.toString('latin1', source.length - DIGEST_LENGTH) + NODE);
  // V8 refuses code that was compiled under other flags.
  const cache = join(cacheFolder(), 'code', basename(path) + process.execArgv.join('').replace(/\W/g, '').slice(0, 64));
  const cachedData = load(cache, stamp);
  // The build writes ASCII only, and latin1 is the quickest way to decode that.
  const script = new Script(source.toString('latin1'), { filename: path, cachedData });
  const known = script.cachedDataRejected ? 0 : (cachedData?.length ?? 0);
  process.once('exit', () => {
    if (process.getuid?.() === FIRST_UID && (known === 0 || mayHaveGrown())) store(cache, stamp, script, known);
  });
  const module = { exports: {} };
  script.runInThisContext()(module.exports, Object.assign(requireLibrary, require), module, path, dirname(path));
  return module.exports;
}
