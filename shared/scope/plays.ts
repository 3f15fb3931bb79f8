import { relative } from 'node:path';
import type { Project } from '../project/project.ts';
import { asTowlineError } from '../source/error.ts';
import { locate, type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict } from '../values/value.ts';
import { loadYaml } from '../yaml/load.ts';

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
 * A playbook's text with other hosts' plays blanked, and its own on the lines where they were. Nothing if its layout
 * does not allow that: when plays share a line, or one uses another's anchor.
 */
export function blankOtherPlays(
  project: Project,
  file: string,
  root: string,
  plays: ReadonlySet<string>,
): string | undefined {
  const entries = project.readYaml(file) as Raw[];
  const lines = project.readText(file).split(/\r\n?|\n/);
  const starts = entries.map((entry) => (positionOf(entry as object)?.line ?? 0) - 1);
  for (const [index, entry] of entries.entries()) {
    const start = starts[index] as number;
    if (!isOther(entry, root, plays)) continue;
    const dash = /^\ufeff? *- +/.exec(lines[start] ?? '')?.[0];
    if (!dash) return undefined;
    lines.fill('', start, starts[index + 1])[start] = dash + JSON.stringify(Object.fromEntries(hollow(entry)));
  }
  const text = lines.join('\n');
  try {
    const again = loadYaml(text, { file, trusted: false }) as Raw[];
    return String(again.map((entry) => (positionOf(entry as object)?.line ?? 0) - 1)) === String(starts)
      ? text
      : undefined;
  } catch (error) {
    asTowlineError(error);
    return undefined;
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
