import { dirname, join, resolve } from 'node:path';
import { ParseError, TowlineError } from '../source/error.ts';
import { positionOf } from '../source/position.ts';
import { isDict, type RawDict } from '../values/value.ts';
import { asList, checkKeywords, checkVars, IMPORT_PLAYBOOK_KEYWORDS, listAt, PLAY_KEYWORDS } from './keywords.ts';
import { checkNesting, counted, type Loading, staticName } from './loading.ts';
import type { Level, Play, Step } from './model.ts';
import { readRoleList, roleHandlers } from './role.ts';
import { collectionRoots } from './role-search.ts';
import { handlerBlocks, readSteps } from './steps.ts';
import { withKeywords } from './task.ts';

export function readPlay(loading: Loading, entry: RawDict, folder: string, parent: Level | undefined): Play {
  checkKeywords(entry, PLAY_KEYWORDS, 'a Play');
  checkVars(entry);
  const at = positionOf(entry);
  if (asList(entry.get('hosts')).filter(Boolean).length === 0) {
    throw new ParseError("A play needs 'hosts'", { at, hint: "For every host, write 'hosts: all'." });
  }
  if (entry.has('user') && entry.has('remote_user')) {
    throw new ParseError("A play has both 'user' and 'remote_user'", {
      at: positionOf(entry, 'user'),
      hint: "Remove 'user'.",
    });
  }
  const keywords = entry.has('user') ? withKeywords(entry, [['remote_user', entry.get('user')]]) : entry;
  const play: Play = {
    kind: 'play',
    keywords,
    parent,
    role: undefined,
    at,
    folder,
    roles: [],
    sections: [],
    handlers: [],
  };
  const steps = (key: string): Step[] => readSteps(loading, listAt(entry, key), play, key === 'handlers');
  const roles = readRoleList(loading, listAt(entry, 'roles'), play);
  if (!loading.config.flag('DEFAULT_PRIVATE_ROLE_VARS')) play.roles.push(...roles);
  play.handlers.push(...roles.flatMap(roleHandlers), ...handlerBlocks(steps('handlers')));
  play.sections.push(steps('pre_tasks'), [...roles, ...steps('tasks')], steps('post_tasks'));
  return play;
}

/** A path, or a collection's playbook by its full name. */
function findPlaybook(loading: Loading, name: string, folder: string): string | undefined {
  const [, namespace, collection, rest] = /^(\w+)\.(\w+)\.([\w.]+?)(?:\.ya?ml)?$/.exec(name) ?? [];
  const stems =
    namespace && collection && rest
      ? collectionRoots(loading, folder).map((root) =>
          join(root, namespace, collection, 'playbooks', ...rest.split('.')),
        )
      : [];
  const places = [resolve(folder, name), ...stems.flatMap((stem) => [`${stem}.yml`, `${stem}.yaml`])];
  return places.find((path) => loading.project.files.kind(path) === 'file');
}

function readPlaybook(loading: Loading, path: string, parent: Level | undefined): Play[] {
  const entries = loading.project.readYaml(path);
  const start = { file: path, line: 1, column: 1 };
  if (!Array.isArray(entries) || entries.length === 0) {
    throw new ParseError('A playbook must be a list of plays', { at: start, hint: "A play starts with '- hosts:'." });
  }
  return entries.flatMap((entry, i) => {
    const at = positionOf(entries, i);
    if (!isDict(entry)) throw new ParseError('A play must be a dictionary', { at });
    const imported = entry.get('import_playbook') ?? entry.get('ansible.builtin.import_playbook');
    if (imported === undefined) return [readPlay(loading, entry, dirname(path), parent)];
    checkKeywords(entry, IMPORT_PLAYBOOK_KEYWORDS, 'import_playbook');
    checkVars(entry);
    // Ansible accepts the other keywords here, and passes only these on.
    const dropped = [...entry.keys()].map(String).filter((key) => !['vars', 'tags', 'when'].includes(key));
    const keywords = withKeywords(
      entry,
      dropped.map((key) => [key, undefined] as const),
    );
    const level: Level = { kind: 'playbook', keywords, parent, role: undefined, at };
    checkNesting(level);
    const name = staticName(loading, imported, level, at);
    const file = findPlaybook(loading, name, dirname(path));
    if (!file) throw new ParseError(`Could not find or access the playbook '${name}'`, { at });
    return counted(at, () => readPlaybook(loading, file, level));
  });
}

/** Reads a playbook with all that it imports, and its roles. Includes are read when they are reached. */
export function loadPlaybook(loading: Loading, name: string, folder: string): Play[] {
  const path = findPlaybook(loading, name, folder);
  if (!path) throw new TowlineError(`the playbook: ${name} could not be found`);
  return readPlaybook(loading, path, undefined);
}
