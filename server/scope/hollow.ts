import { asList } from '#shared/playbook/keywords.ts';
import { builtinName } from '#shared/playbook/model.ts';
import { toJson } from '#shared/python/json.ts';
import { dict } from '#shared/values/plain.ts';
import { settle } from '#shared/values/settled.ts';
import { isDict, type Raw, type RawDict } from '#shared/values/value.ts';

const PARTS = ['block', 'rescue', 'always'];
/** `meta` is the one task that a recap does not count. */
const KEPT = ['tags', 'register', 'meta'];
const STAND_IN = dict({ msg: 'This task is in an encrypted file, and was not sent to this host.' });

/** An import is loaded even if it is skipped, `action` may name one, and a skipped loop registers its items. */
function needsContent(keys: readonly string[]): boolean {
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
  return has(/^(import_(tasks|role)|action|local_action)$/) || (keys.includes('register') && has(/^(loop$|with_)/));
}

function hollowEntry(entry: RawDict): RawDict | undefined {
  const keys = [...entry.keys()].map((key) => builtinName(String(key)));
  if (needsContent(keys)) return undefined;
  const kept: RawDict = new Map();
  for (const [key, raw] of entry) {
    const name = builtinName(String(key));
    const member = PARTS.includes(name) ? hollowEntries(raw) : raw;
    if (member === undefined) return undefined;
    if (PARTS.includes(name) || KEPT.includes(name)) kept.set(name, member);
  }
  return kept.has('block') || kept.has('meta') ? kept : kept.set('ansible.builtin.fail', STAND_IN);
}

function hollowEntries(entries: Raw): RawDict[] | undefined {
  const hollow = asList(entries).filter(isDict).map(hollowEntry);
  return hollow.every(isDict) ? hollow : undefined;
}

/**
 * A file of tasks for a host that skips them all, with only what it needs to count them and to register the skips.
 * Nothing if that would take any of the file's values, or if it is no list of tasks.
 */
export function hollowTasks(entries: Raw): string | undefined {
  const hollow = Array.isArray(entries) ? hollowEntries(entries) : undefined;
  return hollow && settle(hollow) ? toJson(hollow) : undefined;
}
