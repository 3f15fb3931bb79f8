import { TowlineError } from '../source/error.ts';

const PIECE = /([ \t\r\n]+)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|(#)|([^ \t\r\n'"\\#]+)/sy;

export interface Word {
  text: string;
  /** Where it starts in the line. */
  readonly offset: number;
}

/** Words as a POSIX shell reads them, with no expansion. */
export function readWords(line: string, hasComments: boolean): Word[] {
  const words: Word[] = [];
  let word: Word | undefined;
  for (let index = 0; index < line.length;) {
    PIECE.lastIndex = index;
    const piece = PIECE.exec(line);
    if (!piece) throw new TowlineError(line[index] === '\\' ? 'No escaped character' : 'No closing quotation');
    const [whole, space, single, double, escaped, hash, plain] = piece;
    // Unlike a shell, Python starts a comment in the middle of a word too.
    const isComment = hasComments && hash;
    if (space || isComment) word = undefined;
    else {
      if (!word) {
        word = { text: '', offset: index };
        words.push(word);
      }
      word.text += single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? hash ?? plain;
    }
    index = isComment ? line.indexOf('\n', index) + 1 || line.length : index + whole.length;
  }
  return words;
}

/** Python's `shlex.split`. */
export function split(line: string): string[] {
  return readWords(line, false).map(({ text }) => text);
}

/** Python's `shlex.quote`: text that a shell reads as this one word. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
