import { ParseError } from '../source/error.ts';
import { locate, type Position } from '../source/position.ts';
import type { Raw, RawDict, Scalar } from '../values/value.ts';
import { mergeValues } from '../variables/combine.ts';

export const MAX_HOSTS = 200_000;
const MAX_DEPTH = 200;

interface Member {
  readonly name: string;
  readonly variables: RawDict;
  readonly places: Map<Scalar, Position>;
  readonly parents: Set<Group>;
}

export interface Host extends Member {}

export interface Group extends Member {
  readonly hosts: Set<Host>;
  readonly children: Set<Group>;
  priority: number;
  /** Its longest distance from `all`. */
  depth: number;
}

/** A group or host and all that can be reached from it, nearest first. */
function reach(start: Iterable<Group>, next: (group: Group) => Iterable<Group>): Set<Group> {
  const found = new Set(start);
  for (const group of found) for (const other of next(group)) found.add(other);
  return found;
}

export function ancestors(member: Host | Group): Set<Group> {
  return reach(member.parents, (group) => group.parents);
}

/** The hosts of a group and of its descendants, in Ansible's order. */
export function hostsUnder(group: Group): string[] {
  const names = new Set<string>();
  for (const each of reach([group], ({ children }) => children)) for (const { name } of each.hosts) names.add(name);
  return [...names];
}

interface GraphOptions {
  readonly mergesDicts?: boolean;
  /** Gives the name that a group is to have. */
  readonly groupName?: (name: string) => string;
}

/** Hosts and groups as inventory sources declare them. */
export class Graph {
  private readonly options: GraphOptions;
  readonly hosts: Map<string, Host> = new Map();
  readonly groups: Map<string, Group> = new Map();
  readonly all: Group;
  readonly ungrouped: Group;
  /** The variables that a host gets from the source that first names it. */
  sourceVariables: Readonly<Record<string, Raw>> = {};

  constructor(options: GraphOptions = {}) {
    this.options = options;
    this.all = this.addGroup('all');
    this.all.depth = 0;
    this.ungrouped = this.addGroup('ungrouped');
    this.addChild(this.all, this.ungrouped);
  }

  addGroup(written: string): Group {
    const name = this.options.groupName?.(written) ?? written;
    return this.groups.getOrInsertComputed(name, () => newGroup(name));
  }

  /** A port counts only where the host is first named. */
  addHost(name: string, group?: Group, port?: bigint, at?: Position): Host {
    let host = this.hosts.get(name);
    if (!host) {
      if (this.hosts.size >= MAX_HOSTS) throw new ParseError(`the inventory has more than ${MAX_HOSTS} hosts`, { at });
      host = member(name);
      this.hosts.set(name, host);
      if (port) this.setVariable(host, 'ansible_port', port, at);
      for (const [key, value] of Object.entries(this.sourceVariables)) this.setVariable(host, key, value, at);
    }
    group?.hosts.add(host);
    if (group) host.parents.add(group);
    return host;
  }

  addChild(parent: Group, child: Group, at?: Position): void {
    const refuse = (why: string): never => {
      throw new ParseError(`the group '${child.name}' cannot be inside '${parent.name}': ${why}`, { at });
    };
    // A parent is less deep than its children, so the way down to it is among the groups that sink.
    const sink = (group: Group, depth: number): void => {
      if (group === parent || group === this.all) refuse('it would be inside itself');
      if (group.depth >= depth) return;
      if (depth > MAX_DEPTH) refuse(`groups would be nested over the limit of ${MAX_DEPTH} levels`);
      for (const inner of group.children) sink(inner, depth + 1);
      group.depth = depth;
    };
    sink(child, parent.depth + 1);
    parent.children.add(child);
    child.parents.add(parent);
  }

  setVariable(owner: Host | Group, name: Scalar, value: Raw, at?: Position): void {
    if (name === 'ansible_group_priority' && 'priority' in owner) {
      if (typeof value === 'object' || !Number.isFinite(Number(value)))
        throw new ParseError(`${name} must be a number`, { at });
      owner.priority = Math.trunc(Number(value));
      return;
    }
    owner.variables.set(name, this.options.mergesDicts ? mergeValues(owner.variables.get(name), value) : value);
    if (!at) return;
    if (owner.places.size === 0) locate(owner.variables, at, owner.places);
    owner.places.set(name, at);
  }

  /** Puts each loose group in `all`, and in `ungrouped` exactly the hosts that have no other group. */
  settle(hosts: Iterable<Host> = this.hosts.values()): void {
    const { all, ungrouped } = this;
    for (const group of this.groups.values()) if (group !== all && group.parents.size === 0) this.addChild(all, group);
    for (const host of hosts) {
      if ([...host.parents].every((group) => group === all || group === ungrouped)) this.addHost(host.name, ungrouped);
      else if (host.parents.delete(ungrouped)) ungrouped.hosts.delete(host);
    }
  }
}

function member(name: string): Member {
  return { name, variables: new Map(), places: new Map(), parents: new Set() };
}

export function newGroup(name: string): Group {
  return { ...member(name), hosts: new Set(), children: new Set(), priority: 1, depth: 1 };
}
