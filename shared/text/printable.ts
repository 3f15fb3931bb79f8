/** Unicode's control characters other than tab and line ends. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: `\p{Cc}` says the same, but takes far longer to compile
const CONTROL = /\r(?!\n)|[\0-\x08\v\f\x0e-\x1f\x7f-\x9f]/g;

/** Spells out control characters, so that text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(CONTROL, (mark) => `\\x${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
