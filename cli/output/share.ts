import type { ExplainedShare } from '#server/scope/scope.ts';
import type { Peers } from '#shared/wire/content.ts';
import { someOf } from './findings.ts';

function section(title: string, rows: readonly (readonly [what: string, why: string])[]): string {
  const width = rows.reduce((widest, [what]) => Math.max(widest, Math.min(what.length, 70)), 0);
  const lines = rows
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([what, why]) => `  ${what.padEnd(width)}  ${why}`.trimEnd());
  return [`${title}:${rows.length === 0 ? ' none' : ''}`, ...lines].join('\n');
}

function ownersByKey(peers: Peers): [string, string][] {
  const owners = new Map<string, string[]>();
  for (const { name, named } of peers) {
    for (const key of named) owners.getOrInsert(key, []).push(name);
  }
  return [...owners].map(([key, names]) => [key, `of ${someOf(names)}`]);
}

/** What a host receives, by name and never by value, each with the line that pulled it in. */
export function describeShare(host: string, { content, secrets, files }: ExplainedShare): string {
  if (!content) return `No play matches ${host}, so it receives nothing.`;
  return [
    section(
      'Plays',
      content.tree.plays.map((key) => [key.replace(/:\d+$/, ''), '']),
    ),
    section(
      'Secrets',
      secrets.map(({ name, because }) => [name, `for ${because}`]),
    ),
    section("Other hosts' values", ownersByKey(content.peers)),
    section(
      'Files',
      [...files].map(([path, because]) => [path, `for ${because}`]),
    ),
  ].join('\n\n');
}
