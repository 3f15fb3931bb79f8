import { escapeCharacter } from '../python/repr.ts';
import { isBreak, type Pen } from './pen.ts';

export type Style = '' | "'" | '"' | '|' | '>';

/** Where a scalar stands. */
export interface Spot {
  readonly inFlow: boolean;
  /** As a key without `?`, it must stay on one line. */
  readonly isKey: boolean;
  /** The column of any further lines. */
  readonly margin: number;
}

const BREAKS = '\\r\\n\\x85\\u2028\\u2029';
const END = `(?:[ \\t${BREAKS}]|$)`;
export const HAS_BREAK = new RegExp(`[${BREAKS}]`);
/** libyaml counts tabs and all beyond U+FFFD, such as emoji, as unprintable. */
const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NEVER_PLAIN = new RegExp(`^(?:---|\\.\\.\\.|[ #,[\\]{}&*!|>'"%@\`]|[-?]${END})|:${END}| #| $|[${BREAKS}]`);
const SPACE_THEN_BREAK = new RegExp(` [${BREAKS}]`);
const BREAK_THEN_SPACE = new RegExp(`[${BREAKS}] `);

/** The wanted style, or the nearest that can hold this text here. */
export function fittingStyle(text: string, wanted: Style, { inFlow, isKey }: Spot): Style {
  if (UNPRINTABLE.test(text) || SPACE_THEN_BREAK.test(text) || (isKey && HAS_BREAK.test(text))) return '"';
  if (wanted === '|' || wanted === '>') return inFlow || isKey || text === '' || text.endsWith(' ') ? '"' : wanted;
  if (wanted === '' && !NEVER_PLAIN.test(text) && !(inFlow && /[,?[\]{}:]/.test(text))) return '';
  return wanted === '"' || BREAK_THEN_SPACE.test(text) ? '"' : "'";
}

const ESCAPES: ReadonlyMap<string, string> = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((character, index) => [
    character,
    `\\${'0abtnvfre"\\NLP'[index]}`,
  ]),
);

function escaped(character: string): string {
  const short = ESCAPES.get(character);
  if (short || !UNPRINTABLE.test(character)) return short ?? character;
  const long = escapeCharacter(character);
  return long.slice(0, 2) + long.slice(2).toUpperCase();
}

/** Plain and quoted text folds at a lone space once the line is past the width. */
function writeFlowing(pen: Pen, text: string, quote: Style, { isKey, margin }: Spot): void {
  const characters = [...text];
  pen.word(quote);
  for (const [index, character] of characters.entries()) {
    const [before, after] = [characters[index - 1], characters[index + 1]];
    const folds = character === ' ' && !isKey && pen.isPastWidth && before && after && before !== ' ';
    if (folds && (quote === '"' || after !== ' ')) {
      pen.indent(margin);
      if (after === ' ') pen.put('\\');
    } else if (quote === '"') pen.put(escaped(character));
    else if (isBreak(character)) {
      // One line break would read back as a space.
      if (character === '\n' && !isBreak(before)) pen.newLine();
      pen.newLine(character);
      if (!isBreak(after)) pen.indent(margin);
    } else pen.put(quote && character === quote ? "''" : character);
  }
  pen.put(quote);
}

/** Whether it keeps blank lines at its end, so that the document needs a closing `...`. */
export function keepsEnd(text: string): boolean {
  return isBreak(text.at(-1)) && (text.length === 1 || isBreak(text.at(-2)));
}

function writeBlock(pen: Pen, text: string, style: Style, { margin }: Spot): void {
  const characters = [...text];
  const indentHint = text.startsWith(' ') || isBreak(text[0]) ? pen.step : '';
  pen.word(style + indentHint + (keepsEnd(text) ? '+' : isBreak(text.at(-1)) ? '' : '-'));
  pen.newLine();
  for (const [index, character] of characters.entries()) {
    const startsLine = index === 0 || isBreak(characters[index - 1]);
    if (isBreak(character)) {
      pen.newLine(character);
      continue;
    }
    if (startsLine) pen.indent(margin);
    const folds = style === '>' && character === ' ' && !startsLine && characters[index + 1] !== ' ' && pen.isPastWidth;
    if (folds) pen.indent(margin);
    else pen.put(character);
  }
}

export function writeText(pen: Pen, text: string, style: Style, spot: Spot): void {
  if (style === '|') writeBlock(pen, text, style, spot);
  // Between two lines that are not indented, one line break would read back as a space.
  else if (style === '>') writeBlock(pen, text.replace(/^([^ \n].*\n)(?=\n*[^ \n])/gm, '$1\n'), style, spot);
  else writeFlowing(pen, text, style, spot);
}
