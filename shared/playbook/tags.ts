import type { Value } from '../values/value.ts';
import { accumulated } from './keywords.ts';
import type { Loading } from './loading.ts';
import type { Level } from './model.ts';

export interface TagSelection {
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
}

function names(value: Value): string[] {
  if (Array.isArray(value)) return value.flatMap(names);
  return String(value)
    .split(',')
    .map((name) => name.trim());
}

/** A level's own tags and those it inherits. */
export function tagsOf(loading: Loading, level: Level): string[] {
  const written = accumulated(level, 'tags');
  return written.length === 0 ? [] : [...new Set(written.flatMap(({ raw }) => names(loading.evaluate(raw, level))))];
}

export function isSelected(own: readonly string[], { tags, skipTags }: TagSelection): boolean {
  const named = (wanted: readonly string[]): boolean =>
    own.length === 0 ? wanted.includes('untagged') : own.some((tag) => wanted.includes(tag));
  const always = own.includes('always');
  const general = tags.includes('all') || (tags.includes('tagged') && own.length > 0);
  if (!(always || named(tags) || (general && !own.includes('never')))) return false;
  if (skipTags.includes('all')) return always && !skipTags.includes('always');
  return !named(skipTags) && !(skipTags.includes('tagged') && own.length > 0);
}
