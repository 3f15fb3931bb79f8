/** The words whose condition holds, for a command line. */
export function flags(conditions: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(conditions).filter((word) => conditions[word]);
}
