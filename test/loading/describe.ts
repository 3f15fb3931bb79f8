import { PyObject, sourceOf } from '#shared/values/value.ts';

/** A loaded value in the form that the recordings have: each scalar as its Python type and its text. */
export function describeValue(value) {
  if (Array.isArray(value)) return value.map(describeValue);
  if (value instanceof Map) return { dict: [...value].map((entry) => entry.map(describeValue)) };
  if (value instanceof PyObject) return `${value.typeName} ${value.str()}`;
  if (value === null) return 'NoneType';
  if (typeof value === 'number') return `float ${value}`;
  if (typeof value === 'boolean') return `bool ${value ? 'True' : 'False'}`;
  return typeof value === 'bigint' ? `int ${value}` : `str ${sourceOf(value)}`;
}
