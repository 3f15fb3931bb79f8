import type { Stats } from 'node:fs';
import type { Host } from '../host/host.ts';
import { findGroup, findUser } from './accounts.ts';
import type { Attributes } from './change.ts';
import { octal, resolveMode } from './mode.ts';
import { fail } from './module.ts';
import { ask, program } from './run.ts';

export interface Ownership {
  readonly uid: number | undefined;
  readonly gid: number | undefined;
}

type Status = Pick<Stats, 'uid' | 'gid' | 'mode' | 'isDirectory' | 'isSymbolicLink'>;

/** What a file is like that the task's user has just made. */
export function newFile({ uid, umask }: Host): Status {
  return {
    uid,
    gid: process.getgid?.() ?? 0,
    mode: 0o666 & ~umask,
    isDirectory: () => false,
    isSymbolicLink: () => false,
  };
}

const isNumber = (text: string): boolean => /^\d+$/.test(text);

/** Fails for a name that the host does not know. */
export async function resolveOwnership(host: Host, { owner, group }: Attributes): Promise<Ownership> {
  let uid: number | undefined;
  let gid: number | undefined;
  if (owner !== undefined) {
    uid = isNumber(owner) ? Number(owner) : (await findUser(host, owner))?.uid;
    if (uid === undefined) fail(`chown failed: failed to look up user ${owner}`);
  }
  if (group !== undefined) {
    gid = isNumber(group) ? Number(group) : (await findGroup(host, group))?.gid;
    if (gid === undefined) fail(`chgrp failed: failed to look up group ${group}`);
  }
  return { uid, gid };
}

/** The permissions that a file should have, given those that it has. */
export function wantedMode(host: Host, stats: Status, mode: Attributes['mode']): number {
  if (mode === undefined || stats.isSymbolicLink()) return stats.mode & 0o7777;
  return resolveMode(mode, { mode: stats.mode, directory: stats.isDirectory(), umask: host.umask });
}

export function hasSelinux(host: Host): boolean {
  return host.cached('selinux', [], () => host.exists('/sys/fs/selinux/enforce'));
}

function hasContext({ seuser, serole, setype, selevel }: Attributes): boolean {
  return Boolean(seuser || serole || setype || selevel);
}

/** The SELinux context to give a path, if it is not the one that it has. Without SELinux Ansible ignores these too. */
export async function contextToSet(host: Host, path: string, attributes: Attributes): Promise<string | undefined> {
  if (!hasContext(attributes) || !hasSelinux(host)) return undefined;
  const parts = [attributes.seuser, attributes.serole, attributes.setype, attributes.selevel];
  const read = async (argv: string[]): Promise<string[]> => {
    const [user = '', role = '', type = '', ...level] = (await ask(host, argv)).trim().split(':');
    return [user, role, type, level.join(':')];
  };
  const current = await read(['stat', '-c', '%C', '--', path]);
  const policy = parts.includes('_default') ? await read([program(host, 'matchpathcon'), '-n', path]) : [];
  const wanted = parts.map((part, index) => (part === '_default' ? policy[index] : part) || current[index]);
  return wanted.join() === current.join() ? undefined : wanted.filter(Boolean).join(':');
}

/** The argument for `chattr`, if the path's flags are not as wanted. */
export async function flagsToSet(host: Host, path: string, { attributes }: Attributes): Promise<string | undefined> {
  if (!attributes) return undefined;
  const [, sign, letters = ''] =
    /^([-+=]?)([a-zA-Z]*)$/.exec(attributes) ?? fail(`'${attributes}' is not a set of flags`);
  const listed = await ask(host, [program(host, 'lsattr'), '-d', '--', path]);
  const current = listed.slice(0, listed.indexOf(' ')).replaceAll('-', '');
  const present = [...letters].filter((letter) => current.includes(letter)).length;
  // `e` tells how the file system stores the file, and is not the user's to remove.
  const surplus = sign !== '+' && [...current].some((letter) => letter !== 'e' && !letters.includes(letter));
  const right = sign === '-' ? present === 0 : present === letters.length && !surplus;
  return right ? undefined : `${sign || '='}${letters}`;
}

/** Whether anything that `attributes` manages is otherwise on this existing path. */
export async function attributesDiffer(
  host: Host,
  path: string,
  stats: Stats,
  attributes: Attributes,
): Promise<boolean> {
  const { uid = stats.uid, gid = stats.gid } = await resolveOwnership(host, attributes);
  if (uid !== stats.uid || gid !== stats.gid) return true;
  if (wantedMode(host, stats, attributes.mode) !== (stats.mode & 0o7777)) return true;
  if (hasContext(attributes) && (await contextToSet(host, path, attributes))) return true;
  return !!attributes.attributes && !stats.isSymbolicLink() && (await flagsToSet(host, path, attributes)) !== undefined;
}

export type State = Record<string, unknown>;

/** A path's state or attributes, before and after. */
export interface StateChange {
  readonly before: State;
  readonly after: State;
}

/** What setting these attributes does to a path, in the terms of Ansible's diff. */
export async function attributeChange(host: Host, stats: Status, attributes: Attributes): Promise<StateChange> {
  const { uid = stats.uid, gid = stats.gid } = await resolveOwnership(host, attributes);
  const change: StateChange = { before: {}, after: {} };
  const mode = wantedMode(host, stats, attributes.mode);
  const pairs = { owner: [stats.uid, uid], group: [stats.gid, gid], mode: [octal(stats.mode), octal(mode)] };
  for (const [name, [before, after]] of Object.entries(pairs)) {
    if (before === after) continue;
    change.before[name] = before;
    change.after[name] = after;
  }
  return change;
}
