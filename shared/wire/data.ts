import { PyObject, type Raw, Template } from '../values/value.ts';

export type Data = null | boolean | number | string | Data[] | { [key: string]: Data };

/** A value as ordinary JSON, for showing and querying. Secrets are masked, and templates are their source. */
export function toData(raw: Raw): Data {
  if (typeof raw === 'bigint') return Number.isSafeInteger(Number(raw)) ? Number(raw) : String(raw);
  if (raw === null || typeof raw !== 'object') return raw;
  if (Array.isArray(raw)) return Array.from(raw, toData);
  if (raw instanceof Map) return Object.fromEntries([...raw].map(([key, member]) => [String(key), toData(member)]));
  if (raw instanceof Template) return raw.source;
  return raw instanceof PyObject ? raw.str() : '********';
}
