import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Dict, Raw, RawDict, Value } from '../values/value.ts';
import type { RenderOptions, TemplateSetting, Variables } from './setting.ts';

export { UndefinedError, WithheldError } from '../values/absence.ts';

function unavailable(): never {
  throw new TowlineError('templates cannot be evaluated yet');
}

/** Evaluates templates against one set of variables. */
export class Templar {
  constructor(
    readonly variables: Variables,
    readonly setting: TemplateSetting,
  ) {}

  variable(_name: string): Value {
    return unavailable();
  }

  resolve(_raw: Raw): Value {
    return unavailable();
  }

  finalize(_raw: Raw): Value {
    return unavailable();
  }

  expression(_source: string, _at?: Position): Value {
    return unavailable();
  }

  condition(_raw: Raw, _at?: Position): boolean {
    return unavailable();
  }

  renderFile(_path: string, _options?: RenderOptions): string {
    return unavailable();
  }

  with(_extra: RawDict): Templar {
    return unavailable();
  }

  lookup(_name: string, _terms: Value[], _options: Dict, _wantList: boolean): Value {
    return unavailable();
  }
}
