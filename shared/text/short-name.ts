/** A module's or plugin's name without its collection. */
export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}
