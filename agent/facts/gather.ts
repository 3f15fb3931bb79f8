import { fnmatch } from '#shared/python/fnmatch.ts';
import { dict } from '#shared/values/plain.ts';
import { Deferred, type Dict, type RawDict, type Value } from '#shared/values/value.ts';
import { CLOCK } from './clock.ts';
import { DISTRIBUTION } from './distribution.ts';
import { HARDWARE } from './hardware.ts';
import { localGroup } from './local.ts';
import { type FactGroup, Machine } from './machine.ts';
import { networkGroups } from './network.ts';
import { PLATFORM } from './platform.ts';
import { SECURITY } from './security.ts';
import { SOFTWARE } from './software.ts';
import { STORAGE } from './storage.ts';
import { selectGroups } from './subsets.ts';
import { VIRTUALIZATION } from './virtualization.ts';

export interface Gathering {
  /** By name without `ansible_`, but for `ansible_local`. Each value is a Deferred, whose group is read at first use. */
  readonly facts: RawDict;
  /** Called before the play's first change: reads now each group that is still unread. */
  settle(): Promise<void>;
}

export interface GatherOptions {
  readonly subset?: readonly string[] | undefined;
  readonly filter?: readonly string[] | undefined;
  readonly factPath?: string | undefined;
  readonly timeoutSeconds?: number | undefined;
  /** The whole environment of the task. */
  readonly environment: Readonly<Record<string, string>>;
}

const FIXED = [
  ...DISTRIBUTION,
  ...PLATFORM,
  ...CLOCK,
  ...SOFTWARE,
  ...SECURITY,
  ...HARDWARE,
  ...STORAGE,
  VIRTUALIZATION,
];

/** A pattern is held against a fact's name as a variable, and may leave out its `ansible_`. */
function passes(name: string, filter: readonly string[]): boolean {
  const bare = name.replace(/^ansible_/, '');
  return filter.length === 0 || filter.some((pattern) => fnmatch(`ansible_${bare}`, pattern) || fnmatch(bare, pattern));
}

export function gatherFacts({ subset = ['all'], filter = [], ...options }: GatherOptions): Gathering {
  const machine = new Machine(options.environment, options.timeoutSeconds);
  const gatheredAt = Date.now();
  // Interfaces come first, so that one that has the name of another fact does not hide it.
  const groups = selectGroups([...networkGroups(machine), ...FIXED, localGroup(options.factPath)], subset);
  const readings = new Map<FactGroup, Dict>();
  const read = (group: FactGroup): Dict =>
    readings.getOrInsertComputed(group, () => dict(group.read(machine, gatheredAt)));
  const facts: RawDict = new Map();
  for (const group of groups)
    for (const name of group.names)
      if (passes(name, filter)) facts.set(name, new Deferred(() => read(group).get(name), group.certain));
  if (filter.length === 0) facts.set('gather_subset', [...subset]).set('module_setup', true);
  return {
    facts,
    async settle(): Promise<void> {
      const wanted = groups.filter((group) => group.names.some((name) => facts.has(name)));
      const programs = machine.readAhead(wanted.flatMap((group) => group.commands?.(machine) ?? []));
      for (const group of wanted) if (!group.commands) read(group);
      await programs;
      for (const group of wanted) read(group);
    },
  };
}

/** Every fact that is asked for, read now. */
export function readFacts(options: GatherOptions): Dict {
  const all: Dict = new Map();
  for (const [name, fact] of gatherFacts(options).facts) {
    const value = fact instanceof Deferred ? fact.get() : fact;
    if (value !== undefined) all.set(name, value as Value);
  }
  return all;
}
