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

const RELEASE = /^\d+(\.\d+)*$/;

function compareReleases(left: string, right: string): number {
  const [ours, theirs] = [left.split('.'), right.split('.')];
  const differences = [...ours, ...theirs].map((_, at) => Number(ours[at] ?? 0) - Number(theirs[at] ?? 0));
  return differences.find((difference) => difference !== 0) ?? 0;
}

function meets(version: string, clause: string): boolean {
  const [, operator = '', wanted = ''] = /^(===?|[<>!~]=|[<>])(.+)/.exec(clause) ?? [];
  if (
    operator === '==' &&
    (version === wanted || (wanted.endsWith('.*') && `${version}.`.startsWith(wanted.slice(0, -1))))
  )
    return true;
  if (!RELEASE.test(version) || !RELEASE.test(wanted)) return false;
  const order = compareReleases(version, wanted);
  if (operator === '~=') return order >= 0 && `${version}.`.startsWith(wanted.replace(/\d+$/, ''));
  return (
    { '==': order === 0, '!=': order !== 0, '>=': order >= 0, '<=': order <= 0, '>': order > 0, '<': order < 0 }[
      operator
    ] ?? false
  );
}

/** A requirement that is only a name, perhaps with versions. Extras, markers and URLs are for pip to judge. */
export function parseSimple(requirement: string): { name: string; clauses: string[] } | undefined {
  const [, name, clauses = ''] =
    /^([a-z0-9][\w.-]*)((?:[<>=!~][\w.*+!<>=~,-]*)?)$/i.exec(requirement.replace(/\s/g, '')) ?? [];
  if (name === undefined || /\.(whl|zip|tar\.\w+|tgz)$/.test(name)) return undefined;
  return { name: normalName(name), clauses: clauses.split(',').filter(Boolean) };
}

/** False also means that it cannot be told without pip. */
export function isProvenMet(requirement: string, installed: Distributions): boolean {
  const simple = parseSimple(requirement);
  const version = simple && installed.get(simple.name);
  return version !== undefined && (simple?.clauses.every((clause) => meets(version, clause)) ?? false);
}
