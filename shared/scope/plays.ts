import { relative } from 'node:path';
import type { Project } from '../project/project.ts';
import { locate, type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict } from '../values/value.ts';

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

/** The project with only some of its plays, so that loading a playbook reads nothing that the others need. */
export function withPlays(project: Project, root: string, plays: ReadonlySet<string>): Project {
  const isOther = (entry: Raw): entry is RawDict =>
    isDict(entry) && entry.has('hosts') && !plays.has(playKey(positionOf(entry), root));
  return {
    ...project,
    readYaml(path) {
      const entries = project.readYaml(path);
      if (!Array.isArray(entries) || !entries.some(isOther)) return entries;
      const kept = entries.map((entry) => (isOther(entry) ? hollow(entry) : entry));
      const at = positionOf(entries) as Position;
      locate(kept, at, new Map(entries.map((_, index) => [index, positionOf(entries, index) ?? at])));
      return kept;
    },
  };
}
