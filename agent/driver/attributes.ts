import { chmodSync, chownSync, lchownSync, lstatSync, lutimesSync, utimesSync } from 'node:fs';
import type { Host } from '../host/host.ts';
import { Pin } from '../host/links.ts';
import { contextToSet, flagsToSet, resolveOwnership, wantedMode } from '../module/attributes.ts';
import type { Attributes, SetAttributes } from '../module/change.ts';
import { ask, program } from '../module/run.ts';

/** The SELinux context and `chattr` flags, which only the system's tools can set. */
export async function setLabels(host: Host, path: string, attributes: Attributes, link = false): Promise<void> {
  const context = await contextToSet(host, path, attributes);
  if (context) await ask(host, [program(host, 'chcon'), '-h', context, '--', path]);
  const flags = link ? undefined : await flagsToSet(host, path, attributes);
  if (flags) await ask(host, [program(host, 'chattr'), flags, '--', path]);
}

/** `entry` is the path through its pinned folder. A link is never followed. */
export async function setAttributes(
  host: Host,
  entry: string,
  { path, attributes, times }: Omit<SetAttributes, 'kind'>,
): Promise<void> {
  const stats = lstatSync(entry);
  const { uid = stats.uid, gid = stats.gid } = await resolveOwnership(host, attributes);
  const mode = wantedMode(host, stats, attributes.mode);
  const owned = uid === stats.uid && gid === stats.gid;
  const access = times?.access ?? stats.atimeMs / 1000;
  const modification = times?.modification ?? stats.mtimeMs / 1000;
  if (stats.isSymbolicLink()) {
    if (!owned) lchownSync(entry, uid, gid);
    if (times) lutimesSync(entry, access, modification);
    return setLabels(host, path, attributes, true);
  }
  // Nothing else can be set on an immutable file, so a flag that goes, goes first.
  const unlocking = attributes.attributes?.startsWith('-');
  if (unlocking) await setLabels(host, path, attributes);
  const pin = Pin.exactly(entry, stats);
  try {
    if (!owned) chownSync(pin.path, uid, gid);
    // A change of owner clears the set-user-ID bit.
    if (attributes.mode !== undefined && (!owned || mode !== (stats.mode & 0o7777))) chmodSync(pin.path, mode);
    if (times) utimesSync(pin.path, access, modification);
  } finally {
    pin.release();
  }
  if (!unlocking) await setLabels(host, path, attributes);
}
