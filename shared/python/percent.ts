import { TowlineError } from '../source/error.ts';
import { Tuple, type Value } from '../values/value.ts';
import { converted, fromCodePoint, type Layout, layOutFloat, layOutInt, layOutText } from './format.ts';
import { toFloat, toInt } from './numbers.ts';
import { repr } from './repr.ts';
import { length } from './sequences.ts';
import { expectDict, expectIndex, expectInt, isNumber, wrongType } from './types.ts';

const DIRECTIVE = /%%|%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gs;

function convert(value: Value, layout: Layout): string | undefined {
  const { type } = layout;
  const what = `the value for %${type}`;
  if (/[sra]/.test(type)) return layOutText(converted(value, type), layout);
  if (/[oxX]/.test(type)) return layOutInt(expectInt(value, what), layout);
  if (type === 'c') {
    const character = typeof value === 'string' && length(value) === 1 ? value : fromCodePoint(expectInt(value, what));
    return layOutText(character, { ...layout, precision: undefined });
  }
  if (!/[diuefgEFG]/.test(type)) return undefined;
  if (!isNumber(value)) wrongType(value, what, 'a number');
  return /[diu]/.test(type) ? layOutInt(toInt(value), layout) : layOutFloat(toFloat(value), layout);
}

/** Python's `text % values`. */
export function percent(text: string, values: Value): string {
  let waiting: Value[] = values instanceof Tuple ? [...values] : [values];
  const fail = (reason: string): never => {
    throw new TowlineError(`cannot format ${repr(text)}: ${reason}`);
  };
  const next = (): Value => (waiting.length > 0 ? (waiting.shift() as Value) : fail('there are too few values'));
  const count = (digits: string): number => (digits === '*' ? expectIndex(next(), 'the value for *') : Number(digits));
  const result = text.replace(
    DIRECTIVE,
    (mark, key: string | undefined, flags: string, widthText: string, precision: string | undefined, type: string) => {
      if (mark === '%%') return '%';
      if (key !== undefined) {
        const member = expectDict(values, `what ${mark} formats`).get(key);
        waiting = [member === undefined ? fail(`there is no key '${key}'`) : member];
      }
      const width = count(widthText);
      const isLeft = flags.includes('-') || width < 0;
      const zeros = !isLeft && flags.includes('0') && !/[srac]/.test(type);
      const layout: Layout = {
        fill: zeros ? '0' : ' ',
        align: isLeft ? '<' : zeros ? '=' : '>',
        sign: flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : undefined,
        alternate: flags.includes('#'),
        width: Math.abs(width),
        precision: precision === undefined ? undefined : Math.max(0, count(precision)),
        type,
      };
      return convert(next(), layout) ?? fail(`${mark} is not a directive`);
    },
  );
  // Python lets anything that can be indexed, other than a tuple or a string, go unused.
  const mayGoUnused = values instanceof Map || (Array.isArray(values) && !(values instanceof Tuple));
  return waiting.length === 0 || mayGoUnused ? result : fail('there are more values than directives');
}
