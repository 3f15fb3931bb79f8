import { isDict, type Raw } from '../values/value.ts';

/** Shorter ones would be found inside ordinary words. */
const SHORTEST = 4;

export function textsIn(raw: Raw): string[] {
  if (isDict(raw) || Array.isArray(raw)) return [...raw.values()].flatMap(textsIn);
  return typeof raw === 'string' || typeof raw === 'bigint' ? [String(raw).trim()] : [];
}

/** For a message that quotes a name or path, which may have been made from the secrets that were read on the way to it. */
export function conceal(message: string, secrets: Iterable<Raw>): string {
  return [...secrets]
    .flatMap(textsIn)
    .filter((text) => text.length >= SHORTEST)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, text) => rest.replaceAll(text, '(secret)'), message);
}
