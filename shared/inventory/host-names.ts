import { ParseError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { MAX_HOSTS } from './graph.ts';

const RANGE = /\[(?:[a-z]:[a-z]|[\da-f]+:[\da-f]+)(?::\d+)?\]/gi;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function isLabel(text: string): boolean {
  // Unicode's classes take most of a millisecond to compile.
  const plain = /[^ -~]/.test(text) ? text.replace(/[\p{L}\p{N}]/gu, 'a') : text;
  return /^\w(?:[\w-]*[^\W_])?$/.test(plain);
}

function isIpv6(text: string): boolean {
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);
}

/** A host name or IP address, perhaps with ranges, and the port after it. Nothing if the text is not one. */
export function readAddress(text: string): { name: string; port?: bigint } | undefined {
  const withPort = /^\[(.+)\]:(\d+)$/.exec(text) ?? /^([^:[\]]*(?:\[[^\]]*\][^:[\]]*)*):(\d+)$/.exec(text);
  const name = withPort?.[1] ?? text;
  const sample = name.replace(RANGE, '1');
  if (!sample.split('.').every(isLabel) && !isIpv6(sample)) return undefined;
  return withPort ? { name, port: BigInt(withPort[2] as string) } : { name };
}

function rangeItems(range: string, room: number, at: Position | undefined): string[] {
  function refuse(why: string): never {
    throw new ParseError(`the host range [${range}] ${why}`, { at });
  }
  const [written = '', end = '', step = '1', extra] = range.split(':');
  const start = written || '0';
  if (extra !== undefined || !end || !/^0*[1-9]\d*$/.test(step)) refuse('must be [first:last] or [first:last:step]');
  const width = /^0./.test(start) ? start.length : 0;
  if (width && end.length !== width) refuse('has a leading zero, so both ends need as many digits');
  const letters = /^[a-z]:[a-z]$/i.test(`${start}:${end}`);
  if (!letters && !/^\d{1,15}:\d{1,15}$/.test(`${start}:${end}`)) refuse('must be of numbers or of single letters');
  const [first, last] = letters ? [LETTERS.indexOf(start), LETTERS.indexOf(end)] : [Number(start), Number(end)];
  if (letters && first > last) refuse('ends before it starts');
  const length = Math.floor((last - first) / Number(step)) + 1;
  if (length > room) refuse(`makes more than ${MAX_HOSTS} hosts`);
  return Array.from({ length }, (_, index) => first + index * Number(step)).map((item) =>
    letters ? LETTERS.charAt(item) : String(item).padStart(width, '0'),
  );
}

/** The hosts that an entry such as `web[01:20].example.com:2222` stands for. */
export function expandHosts(entry: string, at: Position | undefined): { names: string[]; port: bigint | undefined } {
  const { name, port } = readAddress(entry) ?? { name: entry };
  let names = [''];
  for (const [index, part] of name.split(/\[([^[\]]*)\]/).entries()) {
    if (index % 2 === 0 && part.includes('[')) throw new ParseError("this host range has no closing ']'", { at });
    const items = index % 2 ? rangeItems(part, MAX_HOSTS / (names.length || 1), at) : [part];
    names = names.flatMap((start) => items.map((item) => start + item));
  }
  return { names, port };
}
