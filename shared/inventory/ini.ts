import { readLiteral } from '../python/literal.ts';
import { readWords, type Word } from '../python/shlex.ts';
import { messageOf, ParseError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { didYouMean } from '../text/nearest.ts';
import { trust } from '../values/trust.ts';
import type { Raw } from '../values/value.ts';
import type { Graph, Group } from './graph.ts';
import { expandHosts } from './host-names.ts';

type Warn = (message: string, at: Position) => void;

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;

/** What spells a Python literal is one, so `80` is a number and `True` a boolean, but `yes` and `true` are text. */
function typed(text: string, at: Position): Raw {
  const literal = readLiteral(text);
  return trust(literal === undefined ? text : literal, at);
}

function words(line: string, at: Position): Word[] {
  try {
    return readWords(line, true);
  } catch (error) {
    throw new ParseError(`this host line cannot be read: ${messageOf(error).toLowerCase()}`, { at });
  }
}

function readHostLine(graph: Graph, group: Group, line: string, at: Position): void {
  const [first, ...pairs] = words(line, at);
  const entry = first?.text ?? '';
  const { names, port } = expandHosts(entry, at);
  if (!entry || entry === '---' || entry.endsWith(':')) {
    throw new ParseError(`'${entry}' is not a host name`, { at, hint: 'If this file is YAML, name it *.yml.' });
  }
  const hosts = names.map((name) => graph.addHost(name, group, port, at));
  for (const { text: pair, offset } of pairs) {
    const equals = pair.indexOf('=');
    const name = pair.slice(0, equals);
    if (equals < 0) {
      const hint = 'Write each as name=value, with no spaces around = and with quotes around a value that has spaces.';
      throw new ParseError('only variables may follow a host name', { at, hint });
    }
    const place = { ...at, column: at.column + offset };
    const value = typed(pair.slice(equals + 1), { ...at, column: place.column + equals + 1 });
    for (const host of hosts) graph.setVariable(host, name, value, place);
  }
}

function readVariableLine(graph: Graph, group: Group, line: string, at: Position, warn: Warn): void {
  const equals = line.indexOf('=');
  if (equals < 0) throw new ParseError(`a line in [${group.name}:vars] must be name=value`, { at });
  const text = line.slice(equals + 1).trim();
  if (/\s[#;]\s/.test(text) && readLiteral(text) === undefined) {
    warn(
      'as in Ansible, what looks like a comment here is part of the value; to be rid of this warning, quote the value',
      at,
    );
  }
  const value = typed(text, { ...at, column: at.column + line.length - text.length });
  graph.setVariable(group, line.slice(0, equals).trim(), value, at);
}

export function readIniInventory(graph: Graph, text: string, file: string, warn: Warn): void {
  /** Groups that were referred to and have no section yet, each with the parents that wait for it. */
  const pending = new Map<Group, { at: Position; parents: Group[] }>();
  const declared = new Set(graph.groups.values());
  let group = graph.ungrouped;
  let kind = 'hosts';

  function refer(to: Group, at: Position): { parents: Group[] } {
    return pending.getOrInsertComputed(to, () => ({ at, parents: [] }));
  }

  function readSection([, name = '', suffix = 'hosts']: RegExpExecArray, at: Position): void {
    if (!['hosts', 'children', 'vars'].includes(suffix)) {
      throw new ParseError(`a section cannot be of the kind '${suffix}'`, { at, hint: 'Use :vars or :children.' });
    }
    [group, kind] = [graph.addGroup(name), suffix];
    if (declared.has(group)) return;
    if (kind === 'vars') refer(group, at);
    else {
      declared.add(group);
      for (const parent of pending.get(group)?.parents ?? []) graph.addChild(parent, group, at);
      pending.delete(group);
    }
  }

  function readChildLine(line: string, at: Position): void {
    const name = /^([^:\]\s]+)\s*(?:#.*)?$/.exec(line)?.[1];
    if (!name) throw new ParseError(`a line in [${group.name}:children] must be one group's name`, { at });
    const child = graph.addGroup(name);
    if (declared.has(child)) graph.addChild(group, child, at);
    else refer(child, at).parents.push(group);
  }

  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.trim();
    if (!line || '#;'.includes(line.charAt(0))) continue;
    const at = { file, line: index + 1, column: written.search(/\S/) + 1 };
    const section = SECTION.exec(line);
    if (section) readSection(section, at);
    else if (line.startsWith('[') && line.endsWith(']')) {
      throw new ParseError('this is not a valid section', { at, hint: "A group's name cannot hold spaces." });
    } else if (kind === 'hosts') readHostLine(graph, group, line, at);
    else if (kind === 'vars') readVariableLine(graph, group, line, at, warn);
    else readChildLine(line, at);
  }
  for (const [{ name }, { at }] of pending) {
    const hint = didYouMean(name, graph.groups.keys()) ?? `Add a section [${name}]; it may be empty.`;
    throw new ParseError(`the group '${name}' is not defined`, { at, hint });
  }
}
