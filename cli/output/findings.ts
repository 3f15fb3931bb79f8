import type { Checked } from '#server/scope/check.ts';
import { describePosition } from '#shared/source/explanation.ts';
import { counted } from '#shared/text/counted.ts';

const HEADINGS = {
  error: 'Errors: these refuse a publish',
  warning: 'Warnings: these fail, or do harm, if a host comes to them',
  note: 'Notes: these work, in another way than from a controller',
} as const;
const NAMES_SHOWN = 3;

export function someOf(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return names.slice(0, NAMES_SHOWN).join(', ') + more;
}

/** Each message is given once, with all its places under it. */
function describeAlike(findings: readonly Checked[], root: string, hostCount: number): string {
  const places = findings.flatMap(({ at, hosts }) => {
    const whose = hosts.length === 0 || hosts.length === hostCount ? '' : ` (${someOf(hosts)})`;
    return at ? [describePosition(at, root) + whose] : [];
  });
  const { message } = findings[0] as Checked;
  const hints = new Set(findings.flatMap(({ hint }) => hint ?? []));
  const lines = places.length === 1 ? [`${places[0]}: ${message}`] : [message, ...places];
  return `  ${[...lines, ...hints].join('\n    ')}\n`;
}

/** A report by file and line. */
export function describeFindings(findings: readonly Checked[], root: string, hostCount: number): string {
  const sections = Object.entries(HEADINGS).map(([level, heading]) => {
    const own = findings.filter((finding) => finding.level === level);
    const messages = [...new Set(own.map(({ message }) => message))];
    const text = messages.map((message) =>
      describeAlike(
        own.filter((each) => each.message === message),
        root,
        hostCount,
      ),
    );
    return { text: own.length > 0 ? `${heading}\n${text.join('')}\n` : '', count: counted(own.length, level) };
  });
  const verdict = findings.some(({ level }) => level === 'error') ? 'cannot be published yet' : 'can be published';
  const counts = sections.map(({ count }) => count).join(', ');
  return `${sections.map(({ text }) => text).join('')}This project ${verdict}: ${counts}, for ${counted(hostCount, 'host')}.`;
}
