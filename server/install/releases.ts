import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { LAUNCH_SCRIPT, PACKAGE_FOLDER, programFiles } from '#shared/installation.ts';
import { VERSION } from '#shared/program.ts';
import { hashOf } from '#shared/wire/content.ts';
import type { Release, ReleaseFile } from '#shared/wire/release.ts';
import { PLATFORMS, runtimeFor } from './runtimes.ts';

const LAUNCHER: ReleaseFile = {
  path: 'bin/towline',
  hash: hashOf(LAUNCH_SCRIPT),
  size: LAUNCH_SCRIPT.length,
  executable: true,
};

async function digest(source: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const piece of createReadStream(source)) hash.update(piece);
  return hash.digest('hex');
}

/** This server's own program, as the files of a release. Nothing is read until a host asks. */
export class Releases {
  private readonly serverFolder: string;
  private readonly hashes = new Map<string, { stamp: string; hash: Promise<string> }>();
  private program: Promise<(ReleaseFile & { source: string })[]> | undefined;

  constructor(serverFolder: string) {
    this.serverFolder = serverFolder;
  }

  private async describe(path: string, source: string): Promise<ReleaseFile & { source: string }> {
    const { size, ino, mtimeMs } = statSync(source);
    const stamp = `${size} ${ino} ${mtimeMs}`;
    const known = this.hashes.get(source);
    const hash = known?.stamp === stamp ? known.hash : digest(source);
    this.hashes.set(source, { stamp, hash });
    return { path, source, size, hash: await hash, executable: path === 'node' };
  }

  private async files(platform: string): Promise<(ReleaseFile & { source: string })[]> {
    // Read once, since they must stay the files of the version that is running.
    this.program ??= Promise.all(programFiles().map((path) => this.describe(path, join(PACKAGE_FOLDER, path))));
    const runtime = runtimeFor(this.serverFolder, platform);
    return [...(await this.program), ...(runtime ? [await this.describe('node', runtime)] : [])];
  }

  async release(platform: string): Promise<Release> {
    const files = (await this.files(platform)).map(({ source: _, ...file }) => file);
    return { version: VERSION, platform, files: [LAUNCHER, ...files] };
  }

  async open(hash: string): Promise<{ size: number; stream: Readable } | undefined> {
    if (hash === LAUNCHER.hash) return { size: LAUNCHER.size, stream: Readable.from([LAUNCH_SCRIPT]) };
    for (const { platform } of Object.values(PLATFORMS)) {
      const file = (await this.files(platform)).find((each) => each.hash === hash);
      if (file) return { size: file.size, stream: createReadStream(file.source) };
    }
    return undefined;
  }
}
