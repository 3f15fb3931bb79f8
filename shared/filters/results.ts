import { expectDict, truthy } from '../python/types.ts';
import { type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import { type Dict, isDict } from '../values/value.ts';
import { named } from './arguments.ts';

function resultTest(holds: (result: Dict) => boolean): Plugin {
  return plugin([], (result) => holds(expectDict(result, "a task's registered result")));
}

function flag(result: Dict, key: string, otherwise = false): boolean {
  const value = result.get(key);
  return value === undefined ? otherwise : truthy(value);
}

function isChanged(result: Dict): boolean {
  const items = result.get('results');
  if (result.has('changed') || !Array.isArray(items)) return flag(result, 'changed');
  return items.some((item) => isDict(item) && flag(item, 'changed'));
}

export const RESULT_TESTS: Registry<Plugin> = named({
  'failed failure': resultTest((result) => flag(result, 'failed')),
  'succeeded success successful': resultTest((result) => !flag(result, 'failed')),
  'changed change': resultTest(isChanged),
  'skipped skip': resultTest((result) => flag(result, 'skipped')),
  reachable: resultTest((result) => !flag(result, 'unreachable')),
  unreachable: resultTest((result) => flag(result, 'unreachable')),
  timedout: resultTest((result) => flag(result, 'timedout')),
  started: resultTest((result) => flag(result, 'started', true)),
  finished: resultTest((result) => flag(result, 'finished', true)),
});
