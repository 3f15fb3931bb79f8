import { TowlineError, Unsupported } from '../source/error.ts';
import { PyObject, Tuple, tuple, type Value } from '../values/value.ts';
import { decodeText, encodeText } from './codecs.ts';
import { boundMethod, type Method, type Methods, method } from './method.ts';
import { repr } from './repr.ts';
import { iterate, length, slice } from './sequences.ts';
import * as strings from './strings.ts';
import { expectIndex, expectString, truthy } from './types.ts';

/** What `encode` gives. It is only good for `decode`, `hex` and `length`, and refuses to be taken for text. */
class Bytes extends PyObject {
  private readonly bytes: Buffer;
  readonly typeName: string = 'bytes';

  constructor(bytes: Buffer) {
    super();
    this.bytes = bytes;
  }

  repr(): string {
    throw new Unsupported('Towline does not support bytes here', { hint: 'Leave out .encode().' });
  }

  override items(): readonly Value[] {
    return Array.from(this.bytes, BigInt);
  }

  override attribute(name: string): Value | undefined {
    return boundMethod(BYTES_METHODS, this.bytes, name);
  }
}

const BYTES_METHODS: Methods<Buffer> = {
  decode: method(['encoding?'], (bytes, encoding = 'utf-8') => decodeText(bytes, text(encoding))),
  hex: method([], (bytes) => bytes.toString('hex')),
};

function text(value: Value): string {
  return expectString(value, 'the argument');
}

function textOrNone(value: Value = null): string | null {
  return value === null ? null : text(value);
}

function count(value: Value): number {
  return expectIndex(value, 'the argument');
}

/** A method that looks between `start` and `end`. It gets no text if those leave not even an empty part. */
function searching(run: (part: string | undefined, sought: Value, offset: number) => Value): Method<string> {
  return method(['sub', 'start?', 'end?'], (self, sought, start = null, end = null) => {
    if (start === null && end === null) return run(self, sought, 0);
    const offset = start === null ? 0 : length(slice(self, null, start, null));
    const isInside = (start === null || count(start) <= length(self)) && offset <= length(slice(self, null, end, null));
    return run(isInside ? (slice(self, start, end, null) as string) : undefined, sought, offset);
  });
}

function finding(side: 'indexOf' | 'lastIndexOf', mustFind: boolean): Method<string> {
  return searching((part, sought, offset) => {
    const needle = text(sought);
    const index = part?.[side](needle) ?? -1;
    if (index < 0 && mustFind) throw new TowlineError(`${repr(sought)} is not in the string`);
    return index < 0 ? -1n : BigInt(offset + length((part as string).slice(0, index)));
  });
}

function edged(side: 'startsWith' | 'endsWith'): Method<string> {
  return searching((part, sought) =>
    (sought instanceof Tuple ? sought : [sought]).some((one) => part?.[side](text(one))),
  );
}

function parting(side: 'indexOf' | 'lastIndexOf'): Method<string> {
  return method(['sep'], (self, given) => {
    const separator = text(given);
    if (separator === '') throw new TowlineError('the separator is empty');
    const index = self[side](separator);
    if (index < 0) return tuple(side === 'indexOf' ? [self, '', ''] : ['', '', self]);
    return tuple([self.slice(0, index), separator, self.slice(index + separator.length)]);
  });
}

function padding(run: (self: string, width: number, fill: string) => string): Method<string> {
  return method(['width', 'fillchar?'], (self, width, fill = ' ') => {
    if (length(text(fill)) !== 1) throw new TowlineError('the fill must be one character');
    return run(self, count(width), text(fill));
  });
}

function stripping(side: 'both' | 'left' | 'right'): Method<string> {
  return method(['chars?'], (self, marks) => strings.strip(self, textOrNone(marks), side));
}

function splitting(split: typeof strings.rsplit): Method<string> {
  return method(['sep?', 'maxsplit?'], (self, separator, most = -1n) =>
    split(self, textOrNone(separator), count(most)),
  );
}

/** A pattern with Unicode's classes is slow to make, so it waits for its first use. */
function matching(pattern: () => RegExp): Method<string> {
  return method([], (self) => pattern().test(self));
}

function title(self: string): string {
  return self.replace(/\p{Cased}+/gu, strings.capitalize);
}

function expandTabs(self: string, size: number): string {
  return self.replace(/([^\t\r\n]*)([\t\r\n]|$)/g, (whole, before: string, end: string) =>
    end === '\t' ? before + strings.repeat(' ', size > 0 ? size - (length(before) % size) : 0) : whole,
  );
}

function translate(self: string, table: Value): string {
  return Array.from(self, (character) => {
    const found = table instanceof Map ? table.get(BigInt(character.codePointAt(0) ?? 0)) : undefined;
    if (found === undefined) return character;
    return typeof found === 'bigint' ? String.fromCodePoint(Number(found)) : (textOrNone(found) ?? '');
  }).join('');
}

function codes(value: Value): bigint[] {
  return Array.from(text(value), (character) => BigInt(character.codePointAt(0) ?? 0));
}

function translationTable(from: Value, to: Value | undefined, dropped: Value = ''): Value {
  if (from instanceof Map)
    return new Map(Array.from(from, ([key, to]) => [typeof key === 'string' ? (codes(key)[0] ?? key) : key, to]));
  const [keys, values] = [codes(from), codes(to ?? null)];
  if (keys.length !== values.length) throw new TowlineError('the two strings must be of one length');
  const table = new Map<bigint, Value>(keys.map((key, index) => [key, values[index] ?? null]));
  for (const key of codes(dropped)) table.set(key, null);
  return table;
}

/** All but `format` and `format_map`, which read members as a template does. */
export const STRING_METHODS: Methods<string> = {
  capitalize: method([], strings.capitalize),
  casefold: method([], (self) => Array.from(self, (character) => character.toUpperCase().toLowerCase()).join('')),
  center: padding(strings.center),
  count: searching((part, sought) => {
    const needle = text(sought);
    return BigInt(part === undefined ? 0 : needle === '' ? length(part) + 1 : part.split(needle).length - 1);
  }),
  encode: method(['encoding?', 'errors?'], (self, encoding = 'utf-8') => new Bytes(encodeText(self, text(encoding)))),
  endswith: edged('endsWith'),
  expandtabs: method(['tabsize?'], (self, size = 8n) => expandTabs(self, count(size))),
  find: finding('indexOf', false),
  index: finding('indexOf', true),
  isalnum: matching(() => /^[\p{L}\p{N}]+$/u),
  isalpha: matching(() => /^\p{L}+$/u),
  isascii: matching(() => /^\p{ASCII}*$/u),
  isdecimal: matching(() => /^\p{Nd}+$/u),
  isdigit: matching(() => /^[\p{Nd}\xb2\xb3\xb9\u2070\u2074-\u2079\u2080-\u2089\u2460-\u2468]+$/u),
  isidentifier: matching(() => /^[\p{XID_Start}_]\p{XID_Continue}*$/u),
  islower: method([], strings.isLower),
  isnumeric: matching(() => /^\p{N}+$/u),
  isprintable: matching(() => /^(?: |[^\p{C}\p{Z}])*$/u),
  isspace: method([], (self) => self !== '' && strings.strip(self) === ''),
  istitle: method([], (self) => /\p{Cased}/u.test(self) && title(self) === self),
  isupper: method([], strings.isUpper),
  join: method(['iterable'], (self, items) =>
    strings.join(
      iterate(items).map((item) => expectString(item, 'each item to join')),
      self,
    ),
  ),
  ljust: padding((self, width, fill) => strings.pad(self, width, fill, () => 0)),
  lower: method([], (self) => self.toLowerCase()),
  lstrip: stripping('left'),
  maketrans: method(['x', 'y?', 'z?'], (_, from, to, dropped) => translationTable(from, to, dropped)),
  partition: parting('indexOf'),
  removeprefix: method(['prefix'], (self, start) =>
    self.startsWith(text(start)) ? self.slice(text(start).length) : self,
  ),
  removesuffix: method(['suffix'], (self, end) =>
    self.endsWith(text(end)) ? self.slice(0, self.length - text(end).length) : self,
  ),
  replace: method(['old', 'new', 'count?'], (self, old, fresh, most = -1n) =>
    strings.replace(self, text(old), text(fresh), count(most)),
  ),
  rfind: finding('lastIndexOf', false),
  rindex: finding('lastIndexOf', true),
  rjust: padding((self, width, fill) => strings.pad(self, width, fill, (missing) => missing)),
  rpartition: parting('lastIndexOf'),
  rsplit: splitting(strings.rsplit),
  rstrip: stripping('right'),
  split: splitting(strings.split),
  splitlines: method(['keepends?'], (self, keepEnds = false) => strings.splitLines(self, truthy(keepEnds))),
  startswith: edged('startsWith'),
  strip: stripping('both'),
  swapcase: method([], (self) =>
    self.replace(/\p{Cased}/gu, (one) => (strings.isUpper(one) ? one.toLowerCase() : one.toUpperCase())),
  ),
  title: method([], title),
  translate: method(['table'], translate),
  upper: method([], (self) => self.toUpperCase()),
  zfill: method(['width'], (self, width) =>
    self.replace(/^[+-]?/, (sign) => sign + strings.repeat('0', count(width) - length(self))),
  ),
};
