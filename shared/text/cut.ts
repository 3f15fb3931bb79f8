/** The most of one message, diff or output that the server is sent or keeps. */
export const MOST_TEXT: number = 64 * 1024;

export function cut(text: string, most: number = MOST_TEXT): string {
  return text.length > most ? `${text.slice(0, most)}\n[${text.length - most} more characters are left out]` : text;
}
