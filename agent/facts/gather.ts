import { dict } from '#shared/values/plain.ts';
import { Deferred, type Dict, type RawDict } from '#shared/values/value.ts';
import { DISTRIBUTION } from './distribution.ts';
import { type FactGroup, Machine } from './machine.ts';
import { PLATFORM } from './platform.ts';

export interface Gathering {
  /** By name without `ansible_`, but for `ansible_local`. Each value is a Deferred, whose group is read at first use. */
  readonly facts: RawDict;
  /** Called before the play's first change: reads now each unread group that has a wanted fact. */
  settle(wanted: (name: string) => boolean): void;
}

export interface GatherOptions {
  readonly subset?: readonly string[] | undefined;
  readonly filter?: readonly string[] | undefined;
  readonly factPath?: string | undefined;
  readonly timeoutSeconds?: number | undefined;
  /** The whole environment of the task. */
  readonly environment: Readonly<Record<string, string>>;
}

export function gatherFacts(options: GatherOptions): Gathering {
  const machine = new Machine(options.environment, options.timeoutSeconds);
  const gatheredAt = performance.timeOrigin + performance.now();
  const groups = [...DISTRIBUTION, ...PLATFORM];
  const readings = new Map<FactGroup, Dict>();
  const read = (group: FactGroup): Dict => {
    const reading = readings.get(group) ?? dict(group.read(machine, gatheredAt));
    readings.set(group, reading);
    return reading;
  };
  const facts: RawDict = new Map();
  for (const group of groups)
    for (const name of group.names) facts.set(name, new Deferred(() => read(group).get(name)));
  return {
    facts,
    settle(wanted: (name: string) => boolean): void {
      for (const group of groups) if (!readings.has(group) && group.names.some(wanted)) read(group);
    },
  };
}

/** Every fact, read now. */
export function allFacts(environment: Readonly<Record<string, string>>): Dict {
  const all: Dict = new Map();
  for (const [name, fact] of gatherFacts({ environment }).facts) {
    const value = fact instanceof Deferred ? fact.get() : fact;
    if (value !== undefined) all.set(name, value as Parameters<Dict['set']>[1]);
  }
  return all;
}
