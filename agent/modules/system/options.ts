/** A command's option with its value, or nothing if there is no value. `true` gives the bare option. */
export function option(name: string, value: string | number | boolean | undefined): string[] {
  if (value === undefined || value === false) return [];
  return value === true ? [name] : [name, String(value)];
}
