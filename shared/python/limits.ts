import { TowlineError } from '../source/error.ts';

const MAX_ITEMS = 10_000_000;
const MAX_CHARACTERS = 256 * 1024 * 1024;
const MAX_INTEGER_BITS = 1_000_000;
const MAX_NESTING = 200;

function refuse(what: string, limit: number, unit: string): never {
  throw new TowlineError(`${what} would be over the limit of ${limit.toLocaleString('en')} ${unit}`);
}

export function limitItems(count: number): void {
  if (count > MAX_ITEMS) refuse('this list', MAX_ITEMS, 'items');
}

export function limitCharacters(count: number): void {
  if (count > MAX_CHARACTERS) refuse('this text', MAX_CHARACTERS, 'characters');
}

export function limitBits(count: number): void {
  if (count > MAX_INTEGER_BITS) refuse('this number', MAX_INTEGER_BITS, 'bits');
}

export function limitNesting(depth: number): void {
  if (depth <= MAX_NESTING) return;
  throw new TowlineError(`this value is nested over the limit of ${MAX_NESTING} levels`, {
    hint: 'Does a variable contain itself?',
  });
}
