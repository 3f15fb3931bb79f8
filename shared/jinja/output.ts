import { limitCharacters, limitItems } from '../python/limits.ts';
import { str } from '../python/repr.ts';
import { UndefinedError } from '../values/absence.ts';
import { Undefined, type Value } from '../values/value.ts';
import { type Placeholder, printed } from './finalize.ts';
import type { Scope } from './scope.ts';
import type { Span } from './tree.ts';

/** A value that is not text yet. */
interface Part {
  readonly before: string;
  readonly value: Value;
  readonly scope: Scope;
  readonly span: Span;
}

/**
 * Gathers what a template prints. As in Ansible, None prints nothing, a value that is alone keeps its type, and a list
 * or dict is printed at the end, with whatever the template has done to it since.
 */
export class Output {
  private readonly placeholder: Placeholder | undefined;
  /** Set once a template extends another: the rest of it prints nothing. */
  muted = false;
  private count = 0;
  private last: Value = null;
  private parts: Part[] | undefined;
  /** What follows the last part. */
  private text = '';

  constructor(placeholder: Placeholder | undefined) {
    this.placeholder = placeholder;
  }

  write(text: string): void {
    if (this.muted) return;
    this.count++;
    this.last = text;
    this.text += text;
    limitCharacters(this.text.length);
  }

  add(given: Value, scope: Scope, span: Span): void {
    if (typeof given !== 'object') {
      this.write(typeof given === 'string' ? given : str(given));
      this.last = given;
    } else if (given !== null) {
      const value = scope.unit.rendering.passed(given);
      this.count++;
      this.last = value;
      this.parts ??= [];
      limitItems(this.parts.push({ before: this.text, value, scope, span }));
      this.text = '';
    }
  }

  /** Text with an undefined part is itself undefined, so `default` applies to the whole. */
  result(): Value {
    if (this.count <= 1) return this.last;
    let text = '';
    for (const { before, value, scope, span } of this.parts ?? []) {
      if (value instanceof Undefined && !this.placeholder) return value;
      try {
        text += before + printed(value, this.placeholder);
        limitCharacters(text.length + this.text.length);
      } catch (thrown) {
        const error = scope.blame(thrown, span);
        if (error instanceof UndefinedError) return error.value;
        throw error;
      }
    }
    return text + this.text;
  }
}
