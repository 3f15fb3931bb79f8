import { limitCharacters, limitItems } from '../python/limits.ts';
import { placed } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { UndefinedError } from '../values/absence.ts';
import { Undefined, type Value } from '../values/value.ts';
import { type Placeholder, printed } from './finalize.ts';

type Place = () => Position | undefined;

interface Part {
  value: Value;
  readonly at: Place | undefined;
}

/**
 * Gathers what a template prints. As in Ansible, None prints nothing, a value that is alone keeps its type, and a list
 * or dict is printed at the end, with whatever the template has done to it since.
 */
export class Output {
  /** Set once a template extends another: the rest of it prints nothing. */
  muted = false;
  private readonly parts: Part[] = [];

  constructor(private readonly placeholder: Placeholder | undefined) {}

  add(value: Value, at?: Place): void {
    if (value === null || this.muted) return;
    const last = this.parts.at(-1);
    if (typeof last?.value === 'string' && typeof value !== 'object') {
      last.value += printed(value, undefined);
      limitCharacters((last.value as string).length);
    } else limitItems(this.parts.push({ value, at }));
  }

  /** Text with an undefined part is itself undefined, so `default` applies to the whole. */
  result(): Value {
    if (this.parts.length <= 1) return this.parts[0]?.value ?? null;
    let text = '';
    for (const { value, at } of this.parts) {
      if (value instanceof Undefined && !this.placeholder) return value;
      try {
        text += printed(value, this.placeholder);
        limitCharacters(text.length);
      } catch (error) {
        if (placed(error, at?.()) instanceof UndefinedError) return (error as UndefinedError).value;
        throw error;
      }
    }
    return text;
  }
}
