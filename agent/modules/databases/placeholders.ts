import type { Dict, Value } from '#shared/values/value.ts';
import { fail } from '../../module/module.ts';

/** Fills in `%s` or `%(name)s`. Any statement may hold these, where a server takes parameters in only a few. */
export function bindArguments(sql: string, given: Value[] | Dict, literal: (value: Value) => string): string {
  const positional = given instanceof Map ? [] : [...given];
  const bound = sql.replace(/%(?:\(([^)]*)\))?(.?)/gs, (whole, name: string | undefined, letter: string) => {
    if (whole === '%%') return '%';
    if (letter !== 's') fail(`'${whole}' is no placeholder: write a percent sign as %%`);
    const value = name === undefined ? positional.shift() : given instanceof Map ? given.get(name) : undefined;
    return value === undefined ? fail(`there is no argument for ${whole}`) : literal(value);
  });
  return positional.length > 0 ? fail('there are more positional_args than placeholders') : bound;
}
