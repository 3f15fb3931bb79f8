import { isUtf8 } from 'node:buffer';
import type * as Iconv from 'iconv-lite';
import { TowlineError } from '../source/error.ts';

function codec(encoding: string): string {
  return encoding.toLowerCase().replace(/[-_ .]/g, '');
}

/** The library reads these names as browsers do, as a wider encoding. A code page's number gives Python's meaning. */
const CODE_PAGES: Readonly<Record<string, RegExp>> = {
  cp20127: /^(?:(?:us|cs)?ascii|us|646|iso646us|isoir6|ansix3419[68][68])$/,
  cp28591: /^(?:l1|latin1?|csisolatin1|iso88591|(?:cp|ibm)819|isoir100)$/,
  cp28599: /^(?:l5|latin5|csisolatin5|iso88599|isoir148)$/,
  cp28601: /^(?:thai|iso885911|tis620\d*|isoir166)$/,
  cp21866: /^koi8u$/,
};

function library(encoding: string): [iconv: typeof Iconv, label: Iconv.Encoding] {
  const iconv: typeof Iconv = require('iconv-lite');
  const label = Object.keys(CODE_PAGES).find((page) => CODE_PAGES[page]?.test(codec(encoding))) ?? encoding;
  if (iconv.encodingExists(label)) return [iconv, label];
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
  const [iconv, label] = library(encoding);
  const bytes = iconv.encode(text, label);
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
  // The library does not take the order of the bytes from UTF-16's mark.
  const [iconv, label] = library(
    codec(encoding) === 'utf16' && bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : encoding,
  );
  return iconv.decode(bytes, label);
}
