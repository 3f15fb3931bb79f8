import type { Position } from '../source/position.ts';
import { authored, type Raw, type Value } from './value.ts';

/** A value that the project's author wrote, with the Jinja in each of its strings made live. */
export function trust(value: Value, at?: Position): Raw {
  if (typeof value === 'string') return authored(value, at);
  if (Array.isArray(value)) return value.map((item) => trust(item, at));
  return value instanceof Map ? new Map([...value].map(([key, member]) => [key, trust(member, at)])) : value;
}
