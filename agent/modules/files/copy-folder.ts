import { join } from 'node:path';
import type { Host } from '../../host/host.ts';
import type { Changes, Content } from '../../module/change.ts';
import { ensureAttributes, ensureDirectory, ensureFile, ensureLink } from '../../module/ensure.ts';
import { fail } from '../../module/module.ts';
import { walk } from '../../module/walk.ts';
import { modeFor, type Placing } from './placing.ts';

export async function* copyFromProject(
  host: Host,
  source: string,
  target: string,
  args: Placing & { readonly local_follow: boolean },
  open: (file: string) => Promise<Content>,
  above: readonly string[] = [],
): Changes {
  const { owner, group } = args;
  // The folders that are there already keep their attributes.
  if (!host.stat(target)?.isDirectory())
    yield* ensureDirectory(host, target, { owner, group, mode: args.directory_mode, diff: false });
  const inside = [...above, host.realPath(source, { anyLink: true })];
  for (const name of host.list(source)) {
    const [from, to] = [join(source, name), join(target, name)];
    const link = host.readLink(from);
    const stats = host.stat(from);
    if (
      link !== undefined &&
      (!args.local_follow || !stats || inside.includes(host.realPath(from, { anyLink: true })))
    ) {
      yield* ensureLink(host, to, link, { diff: false });
    } else if (stats?.isDirectory()) yield* copyFromProject(host, from, to, args, open, inside);
    else if (args.force || !host.lstat(to)) {
      yield* ensureFile(host, to, await open(from), { ...args, mode: modeFor(host, args, from), origin: from });
    }
  }
}

/** What is copied keeps its permissions and its links. The owner, group and mode then go to all that was copied. */
export async function* copyFromHost(host: Host, source: string, target: string, args: Placing): Changes {
  if (`${host.realPath(target)}/`.startsWith(`${host.realPath(source, { anyLink: true })}/`))
    fail(`${source} cannot be copied into itself`);
  const ownership = { owner: args.owner, group: args.group, diff: false, follow: false } as const;
  const folderMode = (from: string, to: string): Placing['mode'] =>
    host.exists(to) ? undefined : (args.directory_mode ?? (host.stat(from)?.mode ?? 0) & 0o7777);
  yield* ensureDirectory(host, target, {
    ...ownership,
    mode: args.mode === 'preserve' ? folderMode(source, target) : (args.mode ?? folderMode(source, target)),
  });
  for (const { path: from, name, stats } of walk(host, source)) {
    const to = join(target, name);
    if (stats.isDirectory()) yield* ensureDirectory(host, to, { ...ownership, mode: folderMode(from, to) });
    else if (!args.force && host.lstat(to)) continue;
    else if (stats.isSymbolicLink()) {
      yield* ensureLink(host, to, host.readLink(from) ?? '', ownership);
      yield* ensureAttributes(host, to, ownership);
    } else if (stats.isFile()) {
      const mode = host.lstat(to) && args.mode !== 'preserve' ? undefined : stats.mode & 0o7777;
      yield* ensureFile(host, to, { file: from }, { ...args, ...ownership, mode });
    } else fail(`${from} is neither a file, a folder nor a link, and cannot be copied`);
  }
}
