import { locate, type Position, positionOf } from '../source/position.ts';
import { Deferred, type RawDict, type Scalar } from '../values/value.ts';
import { mergeValues } from './combine.ts';
import type { Layer } from './layer.ts';

/** Variables that tasks give a host while the run goes on. */
class GrowingLayer implements Layer {
  readonly name: string;
  readonly values: RawDict = new Map();
  private readonly places = new Map<Scalar, Position>();

  constructor(name: string) {
    this.name = name;
  }

  /** `at` is the task, for values that have no place of their own. */
  add(values: RawDict, at: Position | undefined, mergesDicts: boolean): void {
    for (const [name, raw] of values) {
      this.values.set(name, mergesDicts ? mergeValues(this.values.get(name), raw) : raw);
      const place = positionOf(values, name) ?? at;
      if (!place) continue;
      if (this.places.size === 0) locate(this.values, place, this.places);
      this.places.set(name, place);
    }
  }
}

/** Its key in `ansible_facts`, from the name that a module gave a fact. */
export function factKey(name: string): string {
  return name === 'ansible_local' ? name : name.replace(/^ansible_/, '');
}

/** What a run has learnt of one host. */
export class HostState {
  /** By the names that modules gave them: `ansible_hostname`, `packages`. */
  readonly facts = new GrowingLayer('facts');
  readonly included = new GrowingLayer('include_vars');
  readonly set = new GrowingLayer('set_fact or register');
  /** The `ansible_facts` variable, which holds the same facts by their short names. */
  readonly namespace: Layer = {
    name: 'facts',
    values: new Map([['ansible_facts', new Deferred(() => this.factsByKey())]]),
  };
  private byKey: RawDict | undefined;

  addFacts(values: RawDict, mergesDicts: boolean): void {
    const overlaid: RawDict = new Map();
    for (const [name, raw] of values) {
      const earlier = this.facts.values.get(name);
      // A fact that a later gathering turns out not to have keeps its earlier value.
      const keeps = raw instanceof Deferred && earlier !== undefined;
      const fallBack = (): ReturnType<Deferred['get']> => (earlier instanceof Deferred ? earlier.get() : earlier);
      overlaid.set(name, keeps ? new Deferred(() => raw.get() ?? fallBack()) : raw);
    }
    this.facts.add(overlaid, undefined, mergesDicts);
    this.byKey = undefined;
  }

  clearFacts(): void {
    this.facts.values.clear();
    this.byKey = undefined;
  }

  private factsByKey(): RawDict {
    this.byKey ??= new Map([...this.facts.values].map(([name, raw]) => [factKey(String(name)), raw]));
    return this.byKey;
  }
}
