/** `size` lines from `a` in the first text equal those from `b` in the second. */
interface Block {
  readonly a: number;
  readonly b: number;
  readonly size: number;
}

type Region = readonly [aLow: number, aHigh: number, bLow: number, bHigh: number];

/** From this length on, a line that makes up more than 1% of the second text cannot start a match. */
const POPULAR_FROM = 200;

function placesOf(lines: readonly string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [index, line] of lines.entries()) places.getOrInsert(line, []).push(index);
  if (lines.length < POPULAR_FROM) return places;
  return new Map([...places].filter(([, found]) => found.length <= Math.floor(lines.length / 100) + 1));
}

/**
 * The runs of equal lines, in order, as Python's `SequenceMatcher` picks them: the longest, then the same to its left
 * and right. That is not the shortest diff. The search can be cubic, so after `effort` steps the rest counts as unequal.
 */
export function matchingBlocks(first: readonly string[], second: readonly string[], effort: number): Block[] {
  const places = placesOf(second);
  let steps = 0;

  const longest = ([aLow, aHigh, bLow, bHigh]: Region): Block => {
    let [a, b, size] = [aLow, bLow, 0];
    let ending = new Map<number, number>();
    for (let i = aLow; i < aHigh && steps < effort; i++) {
      const next = new Map<number, number>();
      const found = places.get(first[i] as string) ?? [];
      steps += found.length + 1;
      for (const j of found) {
        if (j < bLow || j >= bHigh) continue;
        const length = (ending.get(j - 1) ?? 0) + 1;
        next.set(j, length);
        if (length > size) [a, b, size] = [i - length + 1, j - length + 1, length];
      }
      ending = next;
    }
    while (a > aLow && b > bLow && first[a - 1] === second[b - 1]) [a, b, size] = [a - 1, b - 1, size + 1];
    while (a + size < aHigh && b + size < bHigh && first[a + size] === second[b + size]) size++;
    return { a, b, size };
  };

  const blocks: Block[] = [];
  const regions: Region[] = [[0, first.length, 0, second.length]];
  for (const region of regions) {
    const [aLow, aHigh, bLow, bHigh] = region;
    const { a, b, size } = longest(region);
    if (size === 0) continue;
    blocks.push({ a, b, size });
    regions.push([aLow, a, bLow, b], [a + size, aHigh, b + size, bHigh]);
  }
  return blocks.sort((x, y) => x.a - y.a);
}
