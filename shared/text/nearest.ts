import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a slip for, if any is near enough. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const names = [...candidates].filter((name) => name !== word);
  if (names.length === 0) return undefined;
  const best = closest(word, names);
  return distance(word, best) <= Math.max(word.length > 3 ? 2 : 1, word.length / 4) ? best : undefined;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const best = nearest(word, candidates);
  return best && `Did you mean '${best}'?`;
}
