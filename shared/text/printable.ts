/** Spells out control characters other than tab and line ends, so that text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(/\r(?!\n)|[^\P{Cc}\t\r\n]/gu, (mark) => `\\x${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
