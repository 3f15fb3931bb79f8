import { characters } from '../python/sequences.ts';

const BREAK = /[\r\n\x85\u2028\u2029]/;

export function isBreak(character: string | undefined): boolean {
  return character !== undefined && BREAK.test(character);
}

/** YAML text as it is being written: where the line stands, and so where spaces and line breaks are due. */
export class Pen {
  readonly step: number;
  private readonly width: number;
  private readonly lineBreak: string;
  text = '';
  column = 0;
  /** The last thing written needs no space after it. */
  private spaced = true;
  /** The line holds only indentation, which `- ` and `? ` count as. */
  private indenting = true;

  constructor(step: number, width: number, lineBreak: string) {
    this.step = step;
    this.width = width;
    this.lineBreak = lineBreak;
  }

  get isPastWidth(): boolean {
    return this.column > this.width;
  }

  put(text: string): void {
    this.text += text;
    this.column += characters(text).length;
    this.spaced = false;
    this.indenting = false;
  }

  /** Text that is set off by a space. */
  word(text: string): void {
    this.put(this.spaced ? text : ` ${text}`);
  }

  /** A bracket, which what follows may touch. */
  open(bracket: string): void {
    this.word(bracket);
    this.spaced = true;
  }

  /** A dash, question mark or colon, after which a nested block may start on the same line. */
  bullet(mark: string): void {
    const { indenting } = this;
    this.word(mark);
    this.indenting = indenting;
  }

  newLine(character = '\n'): void {
    this.text += character === '\n' ? this.lineBreak : character;
    this.column = 0;
    this.spaced = true;
    this.indenting = true;
  }

  /** Moves to a column, on a new line unless this one is still blank before it. */
  indent(margin: number): void {
    if (!this.indenting || this.column > margin || (this.column === margin && !this.spaced)) this.newLine();
    this.put(' '.repeat(margin - this.column));
    this.spaced = true;
    this.indenting = true;
  }
}
