import { CONTROL_ESCAPES } from '../python/literal.ts';
import { ParseError } from '../source/error.ts';
import { locate, type Position } from '../source/position.ts';
import { authored, type RawDict } from '../values/value.ts';

/** In a command line only these are the module's own; any other `a=b` belongs to the command. */
const COMMAND_KEYS = new Set([
  'creates',
  'removes',
  'chdir',
  'executable',
  'warn',
  'stdin',
  'stdin_add_newline',
  'strip_empty_ends',
]);
const BLOCKS = [
  ['{{', '}}'],
  ['{%', '%}'],
  ['{#', '#}'],
] as const;
const ESCAPE = /\\(?:U([\da-fA-F]{8})|u([\da-fA-F]{4})|x([\da-fA-F]{2})|([\\'"abfnrtv]))/g;

interface Word {
  text: string;
  /** The spaces and line ends that follow it, less the one space that parts it from the next. */
  after: string;
  readonly offset: number;
}

function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

function quoteAfter(piece: string, before: string | undefined): string | undefined {
  let quote = before;
  for (const [mark] of piece.matchAll(/(?<!\\)["']/g)) {
    if (!quote) quote = mark;
    else if (quote === mark) quote = undefined;
  }
  return quote;
}

/** Splits at spaces and line ends that are outside quotes and Jinja. A backslash on its own joins two lines. */
function splitWords(text: string, at: Position | undefined): Word[] {
  const words: Word[] = [];
  let quote: string | undefined;
  let depths = BLOCKS.map(() => 0);
  let joining = false;
  const isOpen = (): boolean => quote !== undefined || depths.some(Boolean);
  for (const { 0: piece, index } of text.matchAll(/\n| +|[^ \n]+/g)) {
    const last = words.at(-1);
    if (piece === '\\' && !quote) joining = true;
    else if (piece === '\n' && joining) joining = false;
    else if (last && isOpen() && /^[ \n]/.test(piece)) last.text += piece;
    else if (/^[ \n]/.test(piece)) {
      const beforeWord = piece !== '\n' && (text[index + piece.length] ?? '\n') !== '\n';
      if (!last) words.push({ text: '', after: '', offset: 0 });
      (words.at(-1) as Word).after += beforeWord ? piece.slice(1) : piece;
    } else {
      if (last && isOpen()) last.text += piece;
      else words.push({ text: piece, after: '', offset: index });
      quote = quoteAfter(piece, quote);
      depths = BLOCKS.map(([open, close], kind) =>
        Math.max(0, (depths[kind] as number) + count(piece, open) - count(piece, close)),
      );
    }
  }
  if (!isOpen()) return words;
  const hint = 'Close it, or give the arguments as a dict (for a command, under cmd).';
  throw new ParseError(`these arguments have an unbalanced ${quote ? 'quote' : 'Jinja block'}`, { at, hint });
}

function decodeEscapes(text: string): string {
  return text.replace(ESCAPE, (whole, long?: string, short?: string, byte?: string, letter?: string) => {
    if (letter) return CONTROL_ESCAPES[letter] ?? letter;
    const code = Number.parseInt((long ?? short ?? byte) as string, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

function unquote(text: string): string {
  return /^(["']).*(?<!\\)\1$/s.test(text) ? text.slice(1, -1) : text;
}

/** Ansible's `key=value` arguments. Whatever is not a pair is kept, as written, under `_raw_params`. */
export function parseKeyValues(
  text: string,
  at: Position | undefined,
  { commandLike = false }: { commandLike?: boolean } = {},
): RawDict {
  const pairs: RawDict = new Map();
  const bare: Word[] = [];
  const firstLineEnd = text.includes('\n') ? text.indexOf('\n') : text.length;
  const place = (offset: number): Position | undefined =>
    at && offset <= firstLineEnd ? { file: at.file, line: at.line, column: at.column + offset } : at;
  for (const word of splitWords(text, at)) {
    const decoded = decodeEscapes(word.text);
    const equals = decoded.search(/(?<=[^\\])=/);
    const key = decoded.slice(0, equals);
    if (equals < 0 && decoded.includes('=')) bare.push({ ...word, text: decoded.replaceAll('\\=', '=') });
    else if (equals < 0 || (commandLike && !COMMAND_KEYS.has(key))) bare.push(word);
    else {
      const written = decoded.slice(equals + 1).trim();
      const value = unquote(written);
      pairs.set(key.trim(), authored(value, place(word.offset + equals + (value === written ? 1 : 2))));
    }
  }
  const parts = bare.map((word) => word.text + word.after).filter(Boolean);
  const rest = parts
    .map((part, index) => (index === 0 || parts[index - 1]?.endsWith('\n') ? part : ` ${part}`))
    .join('');
  if (rest) pairs.set('_raw_params', authored(rest, place((bare[0] as Word).offset)));
  if (at) locate(pairs, at);
  return pairs;
}
