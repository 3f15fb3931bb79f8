import type * as Pep440 from '@renovatebot/pep440';

/** Installed versions, by normalised name. */
export type Distributions = ReadonlyMap<string, string>;

export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

/** A list given as one string was split at every comma, those in `a>1,<2` and `a[b,c]` too. */
export function rejoin(pieces: readonly string[]): string[] {
  const whole: string[] = [];
  for (const piece of pieces
    .flatMap((item) => item.split(','))
    .map((item) => item.trim())
    .filter(Boolean)) {
    const last = whole.at(-1);
    if (last !== undefined && (/^[<>=!~]/.test(piece) || /\[[^\]]*$/.test(last)))
      whole[whole.length - 1] = `${last},${piece}`;
    else whole.push(piece);
  }
  return whole;
}

/** A requirement that is only a name, perhaps with versions. Extras, markers and URLs are for pip to judge. */
export function parseSimple(requirement: string): { name: string; range: string } | undefined {
  const [, name, range = ''] =
    /^([a-z0-9][\w.-]*)((?:[<>=!~][\w.*+!<>=~,-]*)?)$/i.exec(requirement.replace(/\s/g, '')) ?? [];
  if (name === undefined || /\.(whl|zip|tar\.\w+|tgz)$/.test(name)) return undefined;
  return { name: normalName(name), range };
}

/** False also means that it cannot be told without pip. */
export function isProvenMet(requirement: string, installed: Distributions): boolean {
  const simple = parseSimple(requirement);
  const version = simple && installed.get(simple.name);
  if (!simple || version === undefined) return false;
  if (simple.range === '') return true;
  const pep440: typeof Pep440 = require('@renovatebot/pep440');
  // pip keeps a pre-release that is already installed.
  return pep440.valid(version) !== null && pep440.satisfies(version, simple.range, { prereleases: true });
}
