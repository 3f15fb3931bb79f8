import { TowlineError } from '../source/error.ts';

const PIECE = /([ \t\r\n]+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|(#)|([^ \t\r\n'"\\#]+)/sy;

/** Python's `shlex.split`: words as a POSIX shell reads them, with no expansion. */
export function split(text: string, { comments = false }: { comments?: boolean } = {}): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (let index = 0; index < text.length; ) {
    PIECE.lastIndex = index;
    const piece = PIECE.exec(text);
    if (!piece) throw new TowlineError(text[index] === '\\' ? 'No escaped character' : 'No closing quotation');
    const [whole, space, single, double, escaped, hash, plain] = piece;
    index += whole.length;
    // Unlike a shell, Python starts a comment in the middle of a word too.
    const comment = comments && hash;
    if (comment) index = text.indexOf('\n', index) + 1 || text.length;
    if (space || comment) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? hash ?? plain);
  }
  return word === undefined ? words : [...words, word];
}

/** Python's `shlex.quote`: text that a shell reads as this one word. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
