/** Lines with their own ends. The last may have none. */
export function endedLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
