import { fnmatch } from '../python/fnmatch.ts';
import { compileRegex } from '../python/regex.ts';
import { ParseError } from '../source/error.ts';
import { readAddress } from './host-names.ts';

/** What a pattern is matched against. */
interface Names {
  readonly hosts: readonly string[];
  readonly groups: ReadonlyMap<string, readonly string[]>;
  has(host: string): boolean;
  /** The hosts for a term that matches no host or group. */
  unmatched(term: string): string[];
}

const SUBSCRIPT = /^(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$/;

function splitTerms(pattern: string): string[] {
  if (pattern.includes(','))
    return pattern
      .split(',')
      .map((term) => term.trim())
      .filter(Boolean);
  return readAddress(pattern) ? [pattern] : (pattern.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? []);
}

/** A shell wildcard, or after `~` a regular expression that is held at the start. */
function matcher(term: string): (name: string) => boolean {
  if (!term.startsWith('~')) return (name) => fnmatch(name, term);
  const pattern = compileRegex(term.slice(1));
  return (name) => Boolean(pattern.match(name));
}

function matchName(term: string, names: Names): readonly string[] {
  if (!/^~|[*?[]/.test(term)) {
    const group = names.groups.get(term);
    const host = names.has(term) && (!group || term.includes('.')) ? [term] : [];
    return group || host.length > 0 ? [...new Set([...(group ?? []), ...host])] : names.unmatched(term);
  }
  const matches = matcher(term);
  const groups = [...names.groups].filter(([name]) => matches(name));
  const hosts = new Set([...groups.flatMap(([, members]) => members), ...names.hosts.filter(matches)]);
  return hosts.size > 0 || groups.length > 0 ? [...hosts] : names.unmatched(term);
}

function matchTerm(term: string, names: Names): readonly string[] {
  const [, name, only, first, last] = (term.startsWith('~') ? null : SUBSCRIPT.exec(term)) ?? [];
  if (name === undefined) return matchName(term, names);
  const hosts = matchName(name, names);
  // Unlike a Python slice, a range includes its end.
  if (only === undefined && last !== '0') return hosts.slice(Number(first), last ? Number(last) + 1 : undefined);
  const host = hosts.at(Number(only ?? first));
  if (host === undefined && hosts.length > 0)
    throw new ParseError(`'${term}' is past the last of ${hosts.length} hosts`);
  return host === undefined ? [] : [host];
}

/** Wherever they are written, the `&` and `!` terms apply after all others. */
export function matchPattern(pattern: string, names: Names): string[] {
  const terms = splitTerms(pattern);
  const plain = terms.filter((term) => !/^[&!]/.test(term));
  if (plain.length === 0 && terms.length > 0) plain.push('all');
  let hosts = [...new Set(plain.flatMap((term) => (names.has(term) ? [term] : matchTerm(term, names))))];
  for (const term of terms.filter((each) => /^[&!]/.test(each))) {
    const others = new Set(matchTerm(term.slice(1), names));
    hosts = hosts.filter((host) => others.has(host) === term.startsWith('&'));
  }
  return hosts;
}
