import { type Position, positionOf } from '../source/position.ts';
import type { Variables } from '../templating/setting.ts';
import { Deferred, exists, type Raw } from '../values/value.ts';
import { mergeValues } from './combine.ts';
import type { Rung } from './layer.ts';

export interface Definition {
  readonly layer: Rung;
  readonly raw: Raw;
  readonly at: Position | undefined;
}

function opened(raw: Raw | undefined): Raw | undefined {
  return raw instanceof Deferred ? raw.get() : raw;
}

function read({ values }: Rung, name: string): Raw | undefined {
  return opened(values.get(name));
}

/** Layers of variables, weakest first. Nothing is copied or evaluated until a name is asked for. */
export class Ladder implements Variables {
  private readonly layers: readonly Rung[];
  /** `hash_behaviour = merge`. */
  private readonly mergesDicts: boolean;
  private readonly under: Ladder | undefined;
  /** What `over` first began from. */
  readonly base: Ladder | undefined;

  constructor(layers: readonly Rung[], mergesDicts: boolean, under?: Ladder, base?: Ladder) {
    this.layers = layers;
    this.mergesDicts = mergesDicts;
    this.under = under;
    this.base = base;
  }

  /** This ladder under one more layer, which replaces what it hides even where dicts are merged. */
  over(layer: Rung): Ladder {
    return new Ladder([layer], false, this, this.base ?? this);
  }

  /** These layers over one more, which gives what they leave undefined. */
  onto(defaults: Rung): Ladder {
    return new Ladder(this.layers, this.mergesDicts, new Ladder([defaults], false));
  }

  private allLayers(): readonly Rung[] {
    return this.under ? [...this.under.allLayers(), ...this.layers] : this.layers;
  }

  get(name: string): Raw | undefined {
    if (this.mergesDicts) {
      return this.definitions(name).reduceRight<Raw | undefined>(
        (weaker, { raw }) => mergeValues(weaker, raw),
        undefined,
      );
    }
    const { layers } = this;
    for (let i = layers.length - 1; i >= 0; i--) {
      const stored = (layers[i] as Rung).values.get(name);
      if (stored === undefined) continue;
      const raw = opened(stored);
      if (raw !== undefined) return raw;
    }
    return this.under?.get(name);
  }

  names(): Set<string> {
    const names = new Set<string>();
    for (const layer of this.allLayers()) {
      for (const name of layer.values.keys()) if (exists(layer.values.get(String(name)))) names.add(String(name));
    }
    return names;
  }

  origin(name: string): Position | undefined {
    return this.definitions(name)[0]?.at;
  }

  /** Every definition of a name, the winner first. A file that stands on two rungs counts once. */
  definitions(name: string): Definition[] {
    const seen = new Set<Rung['values']>();
    return this.allLayers()
      .toReversed()
      .flatMap((layer) => {
        const raw = seen.has(layer.values) ? undefined : read(layer, name);
        seen.add(layer.values);
        return raw === undefined ? [] : [{ layer, raw, at: positionOf(layer.values, name) }];
      });
  }
}
