import { ParseError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict, type Scalar, Secret, sourceOf } from '../values/value.ts';
import type { Graph, Group, Host } from './graph.ts';
import { expandHosts } from './host-names.ts';

/** The dict under a key. Nothing is an empty one, and a lone name is a dict of that name. */
function section(parent: RawDict, key: Scalar): RawDict {
  const value = parent.get(key) ?? new Map();
  if (isDict(value)) return value;
  if (typeof value === 'string') return new Map([[value, null]]);
  const hint = Array.isArray(value) ? "Write each entry as 'name:', with no dash before it." : undefined;
  throw new ParseError(`'${key}' must be a dict`, { at: positionOf(parent, key), hint });
}

function setVariables(graph: Graph, owner: Host | Group, variables: RawDict, at?: Position): void {
  for (const [name, value] of variables) graph.setVariable(owner, name, value, positionOf(variables, name) ?? at);
}

function nameOf(key: Raw, what: string, at: Position | undefined): string {
  const name = sourceOf(key);
  if (name) return name;
  throw new ParseError(`the name of a ${what} must be text`, { at, hint: 'Quote it.' });
}

function readYamlGroup(graph: Graph, parent: RawDict, key: Scalar): Group {
  const group = graph.addGroup(nameOf(key, 'group', positionOf(parent, key)));
  const body = section(parent, key);
  for (const part of body.keys()) {
    if (part !== 'vars' && part !== 'hosts' && part !== 'children') {
      const at = positionOf(body, part) ?? positionOf(parent, key);
      throw new ParseError(`the group '${group.name}' cannot have '${part}'`, {
        at,
        hint: 'A group has hosts, children and vars.',
      });
    }
    const entries = section(body, part);
    if (part === 'vars') setVariables(graph, group, entries);
    else {
      for (const name of entries.keys()) {
        const at = positionOf(entries, name) ?? positionOf(body, part);
        if (part === 'children') graph.addChild(group, readYamlGroup(graph, entries, name), at);
        else readYamlHosts(graph, group, entries, name, at);
      }
    }
  }
  return group;
}

function readYamlHosts(graph: Graph, group: Group, entries: RawDict, entry: Scalar, at: Position | undefined): void {
  const { names, port } = expandHosts(nameOf(entry, 'host', at), at);
  const variables = entries.get(entry) || new Map();
  if (!isDict(variables)) throw new ParseError(`the variables of '${entry}' must be a dict`, { at });
  for (const name of names) setVariables(graph, graph.addHost(name, group, port, at), variables);
}

export function readYamlInventory(graph: Graph, groups: RawDict): void {
  if (typeof groups.get('plugin') === 'string') {
    const hint =
      "Write its hosts to a file with 'ansible-inventory --list --yaml', or call that from an inventory script.";
    throw new ParseError('inventory plugins are not supported', { at: positionOf(groups, 'plugin'), hint });
  }
  for (const name of groups.keys()) readYamlGroup(graph, groups, name);
}

/** What an inventory script printed for `--list`. `askHost` runs it with `--host`, for a script that gives no `_meta`. */
export function readScriptInventory(
  graph: Graph,
  listed: RawDict,
  at: Position,
  askHost: (name: string) => RawDict,
): void {
  function names(list: Raw | undefined, what: string): string[] {
    if (list !== undefined && !Array.isArray(list))
      throw new ParseError(`this script must give each ${what} in a list`, { at });
    return (list ?? []).map((name) => nameOf(name, what, at));
  }
  const hosts = new Set<Host>();
  for (const [name, given] of listed) {
    if (name === '_meta') continue;
    const group = graph.addGroup(nameOf(name, 'group', at));
    let body: RawDict = isDict(given) ? given : new Map([['hosts', given]]);
    if (!['hosts', 'vars', 'children'].some((key) => body.has(key)))
      body = new Map<Scalar, Raw>([
        ['hosts', [name]],
        ['vars', body],
      ]);
    for (const host of names(body.get('hosts'), 'host')) hosts.add(graph.addHost(host, group, undefined, at));
    setVariables(graph, group, section(body, 'vars'), at);
    for (const child of names(body.get('children'), 'group')) graph.addChild(group, graph.addGroup(child), at);
  }
  const meta = section(listed, '_meta');
  const known = meta.has('hostvars') ? section(meta, 'hostvars') : undefined;
  for (const host of hosts) setVariables(graph, host, known ? section(known, host.name) : askHost(host.name), at);
}

/** Makes secrets of the variables that an encrypted source set. */
export function concealVariablesFrom(graph: Graph, file: string): void {
  for (const { variables, places } of [...graph.hosts.values(), ...graph.groups.values()]) {
    for (const [name, value] of variables) {
      const own = places.get(name)?.file === file && !Object.hasOwn(graph.sourceVariables, String(name));
      if (own) variables.set(name, new Secret(() => value));
    }
  }
}
