import { isUtf8 } from 'node:buffer';
import type * as Iconv from 'iconv-lite';
import { TowlineError } from '../source/error.ts';

function codec(encoding: string): string {
  return encoding.toLowerCase().replace(/[-_ ]/g, '');
}

function library(encoding: string): typeof Iconv {
  const iconv: typeof Iconv = require('iconv-lite');
  if (iconv.encodingExists(encoding)) return iconv;
  throw new TowlineError(`the encoding '${encoding}' is not supported`);
}

/** Python's `surrogateescape`: a byte that is not UTF-8 is held in text as U+DC80 to U+DCFF. */
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const UTF8_OR_BYTE =
  /((?:[^\x80-\xff]|[\xc2-\xdf][\x80-\xbf]|(?!\xe0[\x80-\x9f]|\xed[\xa0-\xbf])[\xe0-\xef][\x80-\xbf]{2}|(?!\xf0[\x80-\x8f]|\xf4[\x90-\xbf])[\xf0-\xf4][\x80-\xbf]{3}){1,999})|./gs;

/** Python's `str.encode`. */
export function encodeText(text: string, encoding = 'utf-8'): Buffer {
  if (codec(encoding) === 'utf8') {
    if (!ESCAPED_BYTE.test(text)) return Buffer.from(text);
    return Buffer.concat(
      text.split(ESCAPED_BYTE).map((part, index) => Buffer.from(part, index % 2 ? 'latin1' : 'utf8')),
    );
  }
  if (codec(encoding) === 'utf8sig') return encodeText(`\ufeff${text}`);
  const bytes = library(encoding).encode(text, encoding);
  // The library writes a question mark for what the encoding lacks.
  if (decodeText(bytes, encoding) === text) return bytes;
  throw new TowlineError(`this text has characters that ${encoding} lacks`);
}

/** Python's `bytes.decode`. Bytes that are not UTF-8 survive, so `encodeText` gives them back. */
export function decodeText(bytes: Buffer, encoding = 'utf-8'): string {
  if (codec(encoding) === 'utf8') {
    if (isUtf8(bytes)) return bytes.toString();
    return bytes
      .toString('latin1')
      .replace(UTF8_OR_BYTE, (byte, run?: string) =>
        run ? Buffer.from(run, 'latin1').toString() : String.fromCharCode(0xdc00 + byte.charCodeAt(0)),
      );
  }
  if (codec(encoding) === 'utf8sig') return decodeText(bytes).replace(/^\ufeff/, '');
  return library(encoding).decode(bytes, encoding);
}
