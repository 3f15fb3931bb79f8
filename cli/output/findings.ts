import type { Checked } from '#server/scope/check.ts';
import { describePosition } from '#shared/source/explanation.ts';

const HEADINGS = {
  error: 'Errors: these refuse a publish',
  warning: 'Warnings: these fail, or do harm, if a host comes to them',
  note: 'Notes: these work, in another way than from a controller',
} as const;
const HOSTS_SHOWN = 3;

function whose({ hosts }: Checked, total: number): string {
  if (hosts.length === 0 || hosts.length === total) return '';
  const more = hosts.length > HOSTS_SHOWN ? ` and ${hosts.length - HOSTS_SHOWN} more` : '';
  return ` (${hosts.slice(0, HOSTS_SHOWN).join(', ')}${more})`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A report by file and line. A hint that repeats is given once. */
export function describeFindings(findings: readonly Checked[], root: string, hostCount: number): string {
  const hinted = new Set<string | undefined>([undefined]);
  const sections = Object.entries(HEADINGS).map(([level, heading]) => {
    const own = findings.filter((finding) => finding.level === level);
    const lines = own.flatMap((finding) => {
      const line = `  ${finding.at ? `${describePosition(finding.at, root)}: ` : ''}${finding.message}${whose(finding, hostCount)}`;
      return hinted.size < hinted.add(finding.hint).size ? [line, `    ${finding.hint}`] : [line];
    });
    return { text: own.length > 0 ? `${heading}\n${lines.join('\n')}\n\n` : '', count: counted(own.length, level) };
  });
  const verdict = findings.some(({ level }) => level === 'error')
    ? 'This project cannot be published yet'
    : 'This project can be published';
  return `${sections.map(({ text }) => text).join('')}${verdict}: ${sections.map(({ count }) => count).join(', ')}, for ${counted(hostCount, 'host')}.`;
}
