import { NOW } from '../python/datetime.ts';
import { str } from '../python/repr.ts';
import { range, update } from '../python/sequences.ts';
import { type Bound, PyFunction } from '../python/signature.ts';
import { expectInt, expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { type Dict, OMIT, Undefined, type Value } from '../values/value.ts';
import { Facade, Namespace } from './objects.ts';
import type { Rendering } from './scope.ts';

function dictOf({ rest, keywords }: Bound): Dict {
  if (rest.length > 1) throw new TowlineError('expected at most 1 argument without a name');
  return [...rest, keywords].reduce(update, new Map());
}

function cycler({ named, rest }: Bound): Value {
  const items = [...named, ...rest];
  let index = 0;
  const next = new PyFunction('next', [], () => items[index++ % items.length] as Value);
  const reset = new PyFunction('reset', [], () => {
    index = 0;
    return null;
  });
  return new Facade('Cycler', (name) =>
    new Map([
      ['next', next],
      ['reset', reset],
      ['current', items[index % items.length]],
    ]).get(name),
  );
}

function joiner({ named: [separator = ', '] }: Bound): Value {
  let calls = 0;
  return new PyFunction('joiner', [], () => (calls++ === 0 ? '' : separator));
}

const FILLER = 'lorem ipsum dolor sit amet consectetuer adipiscing elit nunc vitae porta magna sed urna'.split(' ');

function lipsum({ named: [count = 5n, html = true, least = 20n, most = 100n] }: Bound): Value {
  const below = (bound: Value): bigint[] => range(0n, expectInt(bound, 'a count'), 1n) as Value[] as bigint[];
  const paragraphs = below(count).map(() => {
    const length = Number(least) + Math.floor(Math.random() * (Number(most) - Number(least)));
    const words = below(BigInt(length - 1)).map(() => ` ${FILLER[Math.floor(Math.random() * FILLER.length)]}`);
    return `Lorem${words.join('')}.`;
  });
  return truthy(html) ? paragraphs.map((text) => `<p>${text}</p>`).join('\n') : paragraphs.join('\n\n');
}

const FUNCTIONS: readonly PyFunction[] = [
  new PyFunction('range', ['start', 'stop?', 'step?'], ({ named }) => {
    const [first = 0n, second, step = 1n] = named.map((bound) => expectInt(bound, "a range's bound"));
    return second === undefined ? range(0n, first, 1n) : range(first, second, step);
  }),
  new PyFunction('dict', ['*', '**'], dictOf),
  new PyFunction('namespace', ['*', '**'], (bound) => new Namespace(dictOf(bound))),
  new PyFunction('cycler', ['first', '*'], cycler),
  new PyFunction('joiner', ['sep?'], joiner),
  new PyFunction('lipsum', ['n?', 'html?', 'min?', 'max?'], lipsum),
  new PyFunction(
    'undef',
    ['hint?'],
    ({ named: [hint = null] }) => new Undefined(truthy(hint) ? str(hint) : 'a variable that must be set has not been'),
  ),
];

export const LOOKUP_FUNCTIONS: ReadonlySet<string> = new Set(['lookup', 'query', 'q']);
export const GLOBAL_NAMES: ReadonlySet<string> = new Set([
  ...FUNCTIONS.map(({ name }) => name),
  ...LOOKUP_FUNCTIONS,
  'now',
  'omit',
]);

/** The names that every template has. A variable of the same name hides one. */
export function findGlobal(name: string, rendering: Rendering): Value | undefined {
  if (!GLOBAL_NAMES.has(name)) return undefined;
  if (!LOOKUP_FUNCTIONS.has(name)) return name === 'omit' ? OMIT : [...FUNCTIONS, NOW].find((one) => one.name === name);
  return new PyFunction(name, ['*', '**'], ({ rest: [plugin = null, ...terms], keywords }) =>
    rendering.own(
      rendering.templar.lookup(expectString(plugin, "a lookup's name"), terms, keywords, name !== 'lookup'),
    ),
  );
}
