import { relative } from 'node:path';
import type { Project } from '../project/project.ts';
import { asTowlineError } from '../source/error.ts';
import { locate, type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict } from '../values/value.ts';
import { loadYaml } from '../yaml/load.ts';

const DASH = /^\ufeff? *-( |$)/;

/** Names a play in `Tree.plays`. */
export function playKey(at: Position | undefined, root: string): string {
  return at ? `${relative(root, at.file)}:${at.line}:${at.column}` : '';
}

function isPlain(raw: Raw | undefined): raw is string | string[] {
  return typeof raw === 'string' || (Array.isArray(raw) && raw.every(isPlain));
}

/** It keeps the play's place in the run, and needs no file and no variable. */
function hollow(play: RawDict): RawDict {
  const [name, hosts] = [play.get('name'), play.get('hosts')];
  const kept: RawDict = new Map([['hosts', isPlain(hosts) ? hosts : '!all']]);
  if (isPlain(name)) kept.set('name', name);
  locate(kept, positionOf(play) as Position);
  return kept;
}

function isOther(entry: Raw, root: string, plays: ReadonlySet<string>): entry is RawDict {
  return isDict(entry) && entry.has('hosts') && !plays.has(playKey(positionOf(entry), root));
}

/**
 * A playbook's text with other hosts' plays blanked, and its own on the lines where they were. It is `mixed` if some
 * had to stay: one whose anchor is used, or all if plays share a line.
 */
export function blankOtherPlays(
  project: Project,
  file: string,
  root: string,
  plays: ReadonlySet<string>,
): { text: string; mixed: boolean } {
  const entries = project.readYaml(file) as Raw[];
  const whole = { text: project.readText(file), mixed: true };
  const lines = whole.text.split(/\r\n?|\n/);
  const lineOf = (entry: Raw): number => (positionOf(entry as object)?.line ?? 0) - 1;
  const aliases = new Set<string>();
  const names = (text: string, pattern: RegExp): string[] => text.match(pattern) ?? [];
  let [end, mixed] = [lines.length, false];
  for (const entry of entries.toReversed()) {
    let start = lineOf(entry);
    while (start >= 0 && !DASH.test(lines[start] as string)) start--;
    if (start < 0 || start >= end) return whole;
    const text = lines.slice(start, end).join('\n');
    if (isOther(entry, root, plays) && !names(text, /(?<=&)[\w-]+/g).some((anchor) => aliases.has(anchor))) {
      const dash = DASH.exec(lines[start] as string)?.[0].trimEnd();
      lines.fill('', start, end)[start] = `${dash} ${JSON.stringify(Object.fromEntries(hollow(entry)))}`;
    } else {
      mixed ||= isOther(entry, root, plays);
      for (const alias of names(text, /(?<=\*)[\w-]+/g)) aliases.add(alias);
    }
    end = start;
  }
  const text = lines.join('\n');
  try {
    const again = loadYaml(text, { file, trusted: false }) as Raw[];
    const stays = (entry: Raw, index: number): boolean =>
      isOther(entry, root, plays) || lineOf(again[index] ?? []) === lineOf(entry);
    return again.length === entries.length && entries.every(stays) ? { text, mixed } : whole;
  } catch (error) {
    asTowlineError(error);
    return whole;
  }
}

/** The project with only some of its plays, so that loading a playbook reads nothing that the others need. */
export function withPlays(project: Project, root: string, plays: ReadonlySet<string>): Project {
  return {
    ...project,
    readYaml(path) {
      const entries = project.readYaml(path);
      if (!Array.isArray(entries) || !entries.some((entry) => isOther(entry, root, plays))) return entries;
      const kept = entries.map((entry) => (isOther(entry, root, plays) ? hollow(entry) : entry));
      const at = positionOf(entries) as Position;
      locate(kept, at, new Map(entries.map((_, index) => [index, positionOf(entries, index) ?? at])));
      return kept;
    },
  };
}
