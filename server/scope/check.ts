import { TowlineError } from '#shared/source/error.ts';
import { NO_CHANGES } from './analysis.ts';
import type { Finding } from './needs.ts';
import { findingsOf, Shares } from './scope.ts';
import type { ScopeSetting } from './seam.ts';

const LEVELS: readonly Finding['level'][] = ['error', 'warning', 'note'];
/** Takes the place of a host in a play that has none. */
const ANY_HOST = 'any-host';

export interface Checked extends Finding {
  /** The hosts that it concerns; none if it is about the project as a whole. */
  readonly hosts: string[];
}

function inOrder(a: Checked, b: Checked): number {
  const [left, right] = [a.at?.file ?? '', b.at?.file ?? ''];
  return (
    LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level) ||
    left.localeCompare(right) ||
    (a.at?.line ?? 0) - (b.at?.line ?? 0)
  );
}

/** All that is worth knowing before a project goes to a fleet, the gravest first. */
export function checkProject(setting: ScopeSetting): Checked[] {
  const found = new Map<string, Checked>();
  function note(findings: readonly Finding[], host?: string): void {
    for (const finding of findings) {
      const key = `${finding.at?.file}:${finding.at?.line} ${finding.message}`;
      const known = found.get(key) ?? { ...finding, hosts: [] };
      const graver = LEVELS.indexOf(finding.level) < LEVELS.indexOf(known.level);
      found.set(key, graver ? { ...known, level: finding.level } : known);
      if (host !== undefined && known.hosts.at(-1) !== host) known.hosts.push(host);
    }
  }
  const onFault = ({ message, at, hint }: TowlineError): void => note([{ level: 'error', message, at, hint }]);
  try {
    const shares = new Shares({ ...setting, onFault });
    const { survey, analysis } = shares;
    note(shares.findings());
    for (const host of survey.revision.inventory.hosts) note(shares.of(host).findings, host);
    const reached = new Set(survey.revision.inventory.hosts.flatMap((host) => analysis.of(host).plays));
    // Variables that an inventory would give are not known here, and may be anything.
    const anything = { ...NO_CHANGES, assigned: new Set(['*']) };
    const unmatched = survey.plays.filter((play) => play.hosts.size === 0 && !reached.has(play));
    note(findingsOf(analysis.over(ANY_HOST, unmatched, anything).needs));
    if (survey.runsLocalhostPlays) note(shares.of(ANY_HOST).findings);
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    onFault(error);
  }
  return [...found.values()].sort(inOrder);
}
