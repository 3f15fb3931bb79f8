import { keyIn } from '../python/compare.ts';
import { repr, str } from '../python/repr.ts';
import { isDict, isScalar, Undefined, type Value } from '../values/value.ts';

export function getItem(container: Value, key: Value): Value {
  if (container instanceof Undefined) return container;
  let found: Value | undefined;
  if (isDict(container) && isScalar(key)) found = container.get(keyIn(container, key));
  if (Array.isArray(container) && typeof key === 'bigint') found = container.at(Number(key));
  return found === undefined ? new Undefined(`there is no member ${repr(key)}`) : found;
}

export function attributeAt(item: Value, path: Value): Value {
  return str(path)
    .split('.')
    .reduce((found, key) => getItem(found, /^\d+$/.test(key) ? BigInt(key) : key), item);
}
