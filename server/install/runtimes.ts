import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { LEAST_NODE } from '#shared/program.ts';
import { TowlineError } from '#shared/source/error.ts';

/** By ELF's `e_machine`: Node's name for the platform, and what `uname -m` says there. */
export const PLATFORMS: Readonly<Record<number, { readonly platform: string; readonly machine: string }>> = {
  62: { platform: 'linux-x64', machine: 'x86_64' },
  183: { platform: 'linux-arm64', machine: 'aarch64' },
};

/** A `node` that keeps its engine in libnode.so is a few kilobytes. One that holds it is some 100 MB. */
const LEAST_BYTES = 20 * 2 ** 20;

function runtimeFolder(serverFolder: string): string {
  return join(serverFolder, 'runtimes');
}

function platformOf(file: string): string | undefined {
  const header = Buffer.alloc(20);
  const handle = openSync(file, 'r');
  readSync(handle, header);
  closeSync(handle);
  return header.toString('latin1', 0, 4) === '\x7fELF' ? PLATFORMS[header.readUInt16LE(18)]?.platform : undefined;
}

export function isSelfContained(): boolean {
  return !Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
  );
}

/** The Node to hand to hosts of a platform: the one that the operator added, else this server's own if it will do. */
export function runtimeFor(serverFolder: string, platform: string): string | undefined {
  if (!Object.values(PLATFORMS).some((known) => known.platform === platform)) return undefined;
  const added = join(runtimeFolder(serverFolder), platform);
  if (existsSync(added)) return added;
  return platform === `${process.platform}-${process.arch}` && isSelfContained() ? process.execPath : undefined;
}

function unpack(archive: string, folder: string): string {
  const hint =
    'Give node-vVERSION-linux-x64.tar.xz or its arm64 twin from nodejs.org, or the bin/node from inside one.';
  try {
    execFileSync('tar', ['-xf', archive, '-C', folder, '--no-same-owner', '--wildcards', '*/bin/node'], {
      stdio: 'pipe',
    });
  } catch (error) {
    throw new TowlineError(
      `${archive} is not a Node for Linux on x64 or arm64: ${String((error as { stderr?: Buffer }).stderr ?? error).split('\n')[0]}`,
      { hint },
    );
  }
  const [top = ''] = readdirSync(folder);
  if (Number(/^node-v(\d+)\./.exec(top)?.[1]) < LEAST_NODE)
    throw new TowlineError(`${top} is too old: Towline needs Node ${LEAST_NODE} or later`);
  return join(folder, top, 'bin/node');
}

/** Takes an official archive or its binary, and gives the platform that it is for. */
export function addRuntime(serverFolder: string, file: string): string {
  if (!existsSync(serverFolder))
    throw new TowlineError(`No server has its data in ${serverFolder}`, { hint: "Run this on the server's machine." });
  mkdirSync(runtimeFolder(serverFolder), { recursive: true });
  // Root may add one for a server that runs as another user.
  chmodSync(runtimeFolder(serverFolder), 0o755);
  const scratch = mkdtempSync(join(runtimeFolder(serverFolder), '.adding-'));
  try {
    const binary = platformOf(file) ? file : unpack(file, scratch);
    const platform = platformOf(binary);
    if (!platform) throw new TowlineError(`${file} is not for Linux on x64 or arm64`);
    if (statSync(binary).size < LEAST_BYTES) {
      throw new TowlineError(`${file} is not a self-contained Node`, {
        hint: "A distribution's build needs its libnode.so. Take one from nodejs.org.",
      });
    }
    const draft = join(scratch, platform);
    copyFileSync(binary, draft);
    chmodSync(draft, 0o644);
    renameSync(draft, join(runtimeFolder(serverFolder), platform));
    return platform;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
