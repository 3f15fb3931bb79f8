import { hash, randomInt } from 'node:crypto';
import { TowlineError } from '../source/error.ts';
import type { Value } from '../values/value.ts';
import { limitItems } from './limits.ts';
import { isNumber, wrongType } from './types.ts';

const SIZE = 624;
const HASH_MODULUS = 2n ** 61n - 1n;

/** Python's `hash` of a number, as its language reference defines it. */
export function hashNumber(value: bigint | number | boolean): bigint {
  let [whole, halvings] = [value, 0];
  for (; typeof whole === 'number' && Number.isFinite(whole) && !Number.isInteger(whole); halvings++) whole *= 2;
  if (typeof whole === 'number' && !Number.isFinite(whole)) return 0n;
  const hash = (BigInt(whole) * 2n ** BigInt((61 - (halvings % 61)) % 61)) % HASH_MODULUS;
  return hash === -1n ? -2n : hash;
}

function seedNumber(seed: Value): bigint {
  if (typeof seed === 'bigint') return seed < 0n ? -seed : seed;
  if (isNumber(seed)) return BigInt.asUintN(64, hashNumber(seed));
  if (typeof seed !== 'string') return wrongType(seed, 'a seed', 'a string or a number');
  return BigInt(`0x${Buffer.from(seed).toString('hex')}${hash('sha512', seed)}`);
}

/** The 32-bit words of MT19937 (Matsumoto and Nishimura, 2002), started from an array of words. */
function mersenneTwister(seed: bigint): () => number {
  const digits = seed.toString(16);
  const key: number[] = [];
  for (let end = digits.length; end > 0; end -= 8)
    key.push(Number.parseInt(digits.slice(Math.max(end - 8, 0), end), 16));
  const state = new Uint32Array(SIZE);
  const word = (index: number): number => state[index % SIZE] as number;
  const spread = (index: number, factor: number): number => Math.imul(word(index) ^ (word(index) >>> 30), factor);

  state[0] = 19_650_218;
  for (let index = 1; index < SIZE; index++) state[index] = spread(index - 1, 1_812_433_253) + index;
  let at = 1;
  function mix(factor: number, addend: number): void {
    state[at] = (word(at) ^ spread(at - 1, factor)) + addend;
    if (++at < SIZE) return;
    state[0] = word(SIZE - 1);
    at = 1;
  }
  for (let step = 0; step < Math.max(SIZE, key.length); step++) {
    mix(1_664_525, (key[step % key.length] as number) + (step % key.length));
  }
  for (let step = 1; step < SIZE; step++) mix(1_566_083_941, -at);
  state[0] = 0x8000_0000;

  let next = 0;
  return () => {
    const joined = (word(next) & 0x8000_0000) | (word(next + 1) & 0x7fff_ffff);
    state[next] = word(next + 397) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908_b0df : 0);
    let tempered = word(next);
    next = (next + 1) % SIZE;
    tempered ^= tempered >>> 11;
    tempered ^= (tempered << 7) & 0x9d2c_5680;
    tempered ^= (tempered << 15) & 0xefc6_0000;
    return (tempered ^ (tempered >>> 18)) >>> 0;
  };
}

/** Python's `random.Random(seed)`, draw for draw. Without a seed it is fit for passwords. */
export class Random {
  private readonly word: () => number;

  constructor(seed: Value = null) {
    this.word = seed === null ? () => randomInt(2 ** 32) : mersenneTwister(seedNumber(seed));
  }

  private below(limit: bigint): bigint {
    const bits = limit.toString(2).length;
    for (;;) {
      let drawn = 0n;
      for (let done = 0; done < bits; done += 32) {
        drawn |= BigInt(this.word() >>> Math.max(32 - (bits - done), 0)) << BigInt(done);
      }
      if (drawn < limit) return drawn;
    }
  }

  randrange(start: bigint, stop: bigint, step = 1n): bigint {
    const count = step === 0n ? 0n : (stop - start + step - (step > 0n ? 1n : -1n)) / step;
    if (count <= 0n) throw new TowlineError(`there is no number from ${start} up to ${stop} in steps of ${step}`);
    return start + step * this.below(count);
  }

  choice<T>(items: readonly T[]): T {
    if (items.length === 0) throw new TowlineError('there is nothing to choose from');
    return items[Number(this.below(BigInt(items.length)))] as T;
  }

  /** A text of characters that are each a `choice`. */
  text(alphabet: string, length: number): string {
    limitItems(length);
    const characters = [...alphabet];
    return Array.from({ length }, () => this.choice(characters)).join('');
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = Number(this.below(BigInt(last + 1)));
      [result[last], result[other]] = [result[other] as T, result[last] as T];
    }
    return result;
  }
}
