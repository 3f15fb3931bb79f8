import { ParseError } from '../source/error.ts';

/** A file of settings, tasks or variables as text, without a byte order mark. */
export function decodeSource(content: Buffer, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(content);
  } catch {
    const before = content.toString().split('\ufffd', 1)[0] as string;
    const at = { file, line: before.split('\n').length, column: before.length - before.lastIndexOf('\n') };
    throw new ParseError('this file is not UTF-8 text', { at, hint: 'Save it with the UTF-8 encoding.' });
  }
}
