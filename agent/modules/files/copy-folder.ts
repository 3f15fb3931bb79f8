import { dirname, join } from 'node:path';
import type { Host } from '../../host/host.ts';
import type { Changes, Content } from '../../module/change.ts';
import { holds } from '../../module/content.ts';
import { ensureAttributes, ensureDirectory, ensureFile, ensureLink, writeOf } from '../../module/ensure.ts';
import { fail } from '../../module/module.ts';
import { walk } from '../../module/walk.ts';
import { modeFor, type Placing } from './placing.ts';

/** Gives the paths of the copies of the files. */
export async function* copyFromProject(
  host: Host,
  source: string,
  target: string,
  args: Placing & { readonly local_follow: boolean },
  open: (file: string) => Promise<Content>,
): Changes<string[]> {
  const copies: string[] = [];
  async function* copyFolder(folder: string, copy: string, above: readonly string[]): Changes {
    const names = host.list(folder);
    // As in Ansible, a folder that is there already keeps its attributes, unless the project's is empty.
    if (!host.stat(copy)?.isDirectory() || (names.length === 0 && above.length > 0)) {
      yield* ensureDirectory(host, copy, {
        owner: args.owner,
        group: args.group,
        mode: args.directory_mode,
        diff: false,
      });
    }
    const inside = [...above, host.realPath(folder, { anyLink: true })];
    for (const name of names) {
      const [from, to] = [join(folder, name), join(copy, name)];
      const link = host.readLink(from);
      const stats = host.stat(from);
      if (
        link !== undefined &&
        (!args.local_follow || !stats || inside.includes(host.realPath(from, { anyLink: true })))
      ) {
        yield* ensureLink(host, to, link, { diff: false });
      } else if (stats?.isDirectory()) yield* copyFolder(from, to, inside);
      else {
        copies.push(to);
        if (!args.force && host.lstat(to)) continue;
        yield* ensureFile(host, to, await open(from), { ...args, mode: modeFor(host, args, from), origin: from });
      }
    }
  }
  yield* copyFolder(source, target, []);
  return copies;
}

/** What is copied keeps its permissions. As in Ansible, `mode` is for the top folder, and the owner and group for all in it. */
export async function* copyFromHost(host: Host, source: string, target: string, args: Placing): Changes {
  if (`${host.realPath(target)}/`.startsWith(`${host.realPath(source, { anyLink: true })}/`))
    fail(`${source} cannot be copied into itself`);
  const quietly = { diff: false, follow: false } as const;
  const ownership = { owner: args.owner, group: args.group, ...quietly };
  const modeIfNew = (from: string, to: string): Placing['mode'] =>
    host.lstat(to) ? undefined : modeFor(host, { mode: 'preserve' }, from);
  const mode = modeFor(host, args, source) ?? modeIfNew(source, target);
  yield* ensureDirectory(host, dirname(target), quietly);
  yield* ensureDirectory(host, target, { ...ownership, mode });
  for (const { path: from, name, stats } of walk(host, source)) {
    const to = join(target, name);
    if (stats.isDirectory()) yield* ensureDirectory(host, to, { ...ownership, mode: modeIfNew(from, to) });
    else if (!args.force && host.lstat(to)) continue;
    else if (stats.isSymbolicLink()) yield* ensureLink(host, to, host.readLink(from) ?? '', quietly);
    else if (stats.isFile()) {
      const old = host.lstat(to);
      host.manages(to);
      if (!old || !(await holds(host, to, old, { file: from })))
        yield writeOf(to, { file: from }, { ...ownership, mode: stats.mode & 0o7777 });
    } else fail(`${from} is neither a file, a folder nor a link, and cannot be copied`);
  }
  if (args.owner === undefined && args.group === undefined) return;
  for (const { path } of walk(host, target)) yield* ensureAttributes(host, path, { ...ownership, watched: false });
}
