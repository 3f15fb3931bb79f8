import { repr } from '../python/repr.ts';
import { isDict, isScalar, PyObject, type Raw, Template, Withheld } from './value.ts';

/** A value as its author wrote it, with nothing evaluated and no secret shown. */
export function written(raw: Raw): string {
  if (raw instanceof Withheld) return '(not sent to this host)';
  if (isScalar(raw) || raw instanceof PyObject) return repr(raw);
  if (raw instanceof Template) return repr(raw.source);
  if (Array.isArray(raw)) return `[${raw.map(written).join(', ')}]`;
  if (isDict(raw)) return `{${[...raw].map(([key, member]) => `${repr(key)}: ${written(member)}`).join(', ')}}`;
  return '(secret)';
}
