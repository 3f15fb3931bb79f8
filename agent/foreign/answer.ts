import type { Diff } from '#shared/events/events.ts';
import { toJson } from '#shared/python/json.ts';
import { str } from '#shared/python/repr.ts';
import { truthy } from '#shared/python/types.ts';
import { type Dict, isDict, type Value } from '#shared/values/value.ts';
import type { Completion, Invocation } from '../module/invocation.ts';

function diffOf(given: Dict): Diff {
  const text = (key: string): string | undefined => {
    const part = given.get(key) ?? undefined;
    if (part === undefined || typeof part === 'string') return part;
    return `${toJson(part, { indent: 4, sortKeys: true })}\n`;
  };
  const parts = {
    before: text('before'),
    after: text('after'),
    prepared: text('prepared'),
    beforeHeader: text('before_header'),
    afterHeader: text('after_header'),
  };
  // Nothing tells who may read the files that it shows.
  return { ...Object.fromEntries(Object.entries(parts).filter(([, part]) => part !== undefined)), restricted: true };
}

function listed(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : value ? [value] : [];
}

/** Since ansible-core 2.19, `module_utils` prints a warning as a record. */
function textOf(warning: Value): string {
  const event = isDict(warning) ? warning.get('event') : undefined;
  return str(isDict(event) ? (event.get('msg') ?? event) : warning);
}

/** What a foreign module printed, as the executor expects it of any module. */
export function completionOf(result: Dict, { diff, task }: Invocation): Completion {
  const warnings = listed(result.get('warnings')).map(textOf);
  for (const warning of warnings) task.warn(warning);
  if (warnings.length > 0) result.set('warnings', warnings);
  const diffs = diff ? listed(result.get('diff')).flatMap((one) => (isDict(one) ? diffOf(one) : [])) : [];
  for (const key of result.keys()) if (key === 'invocation' || String(key).startsWith('_ansible_')) result.delete(key);
  const failed = result.has('failed')
    ? truthy(result.get('failed') ?? null)
    : !['0', 'None'].includes(str(result.get('rc') ?? null));
  if (failed) result.set('failed', true);
  else result.delete('failed');
  return { result: result.set('changed', truthy(result.get('changed') ?? false)), diffs };
}
