function weight(character: string | undefined): number {
  if (character === undefined) return 0;
  if (character === '~') return -1;
  return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}

function comparePart(left: string, right: string): number {
  const [ours, theirs] = [[...left.matchAll(/(\D*)(\d*)/g)], [...right.matchAll(/(\D*)(\d*)/g)]];
  for (let run = 0; run < Math.max(ours.length, theirs.length); run++) {
    const [, ourText = '', ourNumber = ''] = ours[run] ?? [];
    const [, theirText = '', theirNumber = ''] = theirs[run] ?? [];
    for (let at = 0; at < Math.max(ourText.length, theirText.length); at++) {
      const difference = weight(ourText[at]) - weight(theirText[at]);
      if (difference !== 0) return difference;
    }
    const difference = Number(BigInt(ourNumber) - BigInt(theirNumber));
    if (difference !== 0) return difference;
  }
  return 0;
}

function parts(version: string): [epoch: string, upstream: string, revision: string] {
  const [, epoch = '', upstream = '', revision = ''] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/.exec(version) ?? [];
  return [epoch, upstream, revision];
}

/** Orders versions as deb-version(7) does: below zero if `left` is the older. */
export function compareVersions(left: string, right: string): number {
  const [ours, theirs] = [parts(left), parts(right)];
  return comparePart(ours[0], theirs[0]) || comparePart(ours[1], theirs[1]) || comparePart(ours[2], theirs[2]);
}
