import { isUtf8 } from 'node:buffer';
import { TowlineError } from '../source/error.ts';

const UTF16_MARK = Buffer.from([0xff, 0xfe]);

function codec(encoding: string): string {
  return encoding.toLowerCase().replace(/[-_ ]/g, '');
}

function unsupported(encoding: string): never {
  throw new TowlineError(`the encoding '${encoding}' is not supported`);
}

/** Python's `surrogateescape`: a byte that is not UTF-8 is held in text as U+DC80 to U+DCFF. */
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const UTF8_OR_BYTE =
  /((?:[^\x80-\xff]|[\xc2-\xdf][\x80-\xbf]|(?!\xe0[\x80-\x9f]|\xed[\xa0-\xbf])[\xe0-\xef][\x80-\xbf]{2}|(?!\xf0[\x80-\x8f]|\xf4[\x90-\xbf])[\xf0-\xf4][\x80-\xbf]{3}){1,999})|./gs;

/** Python's `str.encode`. */
export function encodeText(text: string, encoding = 'utf-8'): Buffer {
  switch (codec(encoding)) {
    case 'utf8':
      return Buffer.concat(
        text.split(ESCAPED_BYTE).map((part, index) => Buffer.from(part, index % 2 ? 'latin1' : 'utf8')),
      );
    case 'utf16':
      return Buffer.concat([UTF16_MARK, Buffer.from(text, 'utf16le')]);
    case 'utf16le':
      return Buffer.from(text, 'utf16le');
    case 'utf16be':
      return Buffer.from(text, 'utf16le').swap16();
    case 'ascii':
    case 'latin1':
    case 'iso88591':
      if (!(codec(encoding) === 'ascii' ? /[\x80-\uffff]/ : /[\u0100-\uffff]/).test(text)) {
        return Buffer.from(text, 'latin1');
      }
      throw new TowlineError(`this text has characters that ${encoding} lacks`);
    default:
      return unsupported(encoding);
  }
}

/** Python's `bytes.decode`. Bytes that are not UTF-8 survive, so `encodeText` gives them back. */
export function decodeText(bytes: Buffer, encoding = 'utf-8'): string {
  if (['latin1', 'iso88591'].includes(codec(encoding))) return bytes.toString('latin1');
  if (codec(encoding) === 'utf8') {
    if (isUtf8(bytes)) return bytes.toString();
    return bytes
      .toString('latin1')
      .replace(UTF8_OR_BYTE, (byte, run?: string) =>
        run ? Buffer.from(run, 'latin1').toString() : String.fromCharCode(0xdc00 + byte.charCodeAt(0)),
      );
  }
  const label = codec(encoding)
    .replace(/^utf8sig$/, 'utf8')
    .replace(/^utf16/, 'utf-16');
  try {
    return new TextDecoder(label).decode(bytes);
  } catch {
    return unsupported(encoding);
  }
}
