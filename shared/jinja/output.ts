import { limitCharacters } from '../python/limits.ts';
import { placed } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { UndefinedError } from '../values/absence.ts';
import { Undefined, type Value } from '../values/value.ts';
import { type Placeholder, printed } from './finalize.ts';

/** Gathers what a template prints. As in Ansible, None prints nothing, and a value that is alone keeps its type. */
export class Output {
  /** Set once a template extends another: the rest of it prints nothing. */
  muted = false;
  private first: Value = null;
  private firstAt: (() => Position | undefined) | undefined;
  private text: string | undefined;
  private missing: Undefined | undefined;

  constructor(private readonly placeholder: Placeholder | undefined) {}

  add(value: Value, at?: () => Position | undefined): void {
    if (value === null || this.muted) return;
    if (this.first === null) {
      this.first = value;
      this.firstAt = at;
      return;
    }
    this.text = (this.text ?? this.print(this.first, this.firstAt)) + this.print(value, at);
    limitCharacters(this.text.length);
  }

  /** Text with an undefined part is itself undefined, so `default` applies to the whole. */
  result(): Value {
    return this.missing ?? this.text ?? this.first;
  }

  private print(value: Value, at: (() => Position | undefined) | undefined): string {
    if (typeof value === 'string') return value;
    if (value instanceof Undefined && !this.placeholder) {
      this.missing ??= value;
      return '';
    }
    try {
      return printed(value, this.placeholder);
    } catch (error) {
      placed(error, at?.());
      if (!(error instanceof UndefinedError)) throw error;
      this.missing ??= error.value;
      return '';
    }
  }
}
