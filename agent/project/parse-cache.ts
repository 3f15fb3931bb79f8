import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '#shared/folders.ts';
import { replacePrivateFile } from '#shared/private-file.ts';
import { VERSION } from '#shared/program.ts';
import { longJson } from '#shared/text/long-json.ts';
import { type ParseCache, type Parsed, TREE_FORMAT } from '#shared/yaml/tree.ts';

const KEPT_MS = 14 * 24 * 3600 * 1000;

/** An entry holds its whole source and is compared with it, so the name need not be a digest that resists collisions. */
type Entry = [version: string, source: string, parsed: Parsed];

/** How many characters of a text go into its name. Two texts with one name only evict each other. */
const SAMPLE = 512;

/** FNV-1a. Loading node:crypto would cost more than a small project's whole cache saves. */
function nameOf(text: string): string {
  const step = Math.ceil(text.length / SAMPLE);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index += step) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${(hash >>> 0).toString(16)}-${text.length}`;
}

function read(file: string): Entry | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

function dropOld(folder: string): void {
  for (const name of readdirSync(folder)) {
    const file = join(folder, name);
    if (Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS) rmSync(file, { force: true });
  }
}

function usualFolder(): string {
  return join(cacheFolder(), 'yaml');
}

/** For a file that is about to be encrypted, whose plain text must not stay behind. */
export function forgetParsed(content: Buffer, folder: string = usualFolder()): void {
  rmSync(join(folder, nameOf(new TextDecoder().decode(content))), { force: true });
}

/** Keeps parsed YAML in a folder that only this user can read. Encrypted files never come here. */
export function diskParseCache(folder: string = usualFolder()): ParseCache {
  const version = `${VERSION}/${TREE_FORMAT}`;
  let swept = false;

  function store(file: string, entry: Entry): void {
    try {
      replacePrivateFile(file, longJson(entry));
      if (!swept) dropOld(folder);
      swept = true;
    } catch {
      // With a read-only or full disk the next run parses again, and no more.
    }
  }

  return {
    through(text, parse) {
      const file = join(folder, nameOf(text));
      const entry = read(file);
      if (entry?.[0] === version && entry[1] === text) return entry[2];
      const parsed = parse();
      store(file, [version, text, parsed]);
      return parsed;
    },
  };
}
