import type { Dict, Value } from '#shared/values/value.ts';
import { fail } from '../../module/module.ts';

interface Given {
  readonly positional_args: readonly Value[] | undefined;
  readonly named_args: Dict | undefined;
}

/** Fills in `%s` or `%(name)s`. Any statement may hold these, where a server takes parameters in only a few. */
export function bindArguments(sql: string, given: Given, literal: (value: Value) => string): string {
  const positional = [...(given.positional_args ?? [])];
  if (positional.length === 0 && !given.named_args?.size) return sql;
  const bound = sql.replace(/%(?:\(([^)]*)\))?(.?)/gs, (whole, name: string | undefined, letter: string) => {
    if (whole === '%%') return '%';
    if (letter !== 's') fail(`'${whole}' is no placeholder: write a percent sign as %%`);
    const value = name === undefined ? positional.shift() : given.named_args?.get(name);
    return value === undefined ? fail(`there is no argument for ${whole}`) : literal(value);
  });
  return positional.length > 0 ? fail('there are more positional_args than placeholders') : bound;
}
