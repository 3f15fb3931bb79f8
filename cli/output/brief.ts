import type { Config } from '#shared/config/config.ts';
import type { Listener, Outcome } from '#shared/events/events.ts';
import { redact } from '#shared/events/redact.ts';
import { str } from '#shared/python/repr.ts';
import { printWarning } from '../workspace.ts';
import { printDiffs } from './console.ts';
import { dumpJson, shownPart } from './result.ts';
import { type Colour, Terminal } from './terminal.ts';

const STYLES: Readonly<Record<Outcome['status'], readonly [word: string, colour: Colour]>> = {
  ok: ['SUCCESS', 'green'],
  changed: ['CHANGED', 'yellow'],
  failed: ['FAILED!', 'red'],
  unreachable: ['UNREACHABLE!', 'alarm'],
  skipped: ['SKIPPED', 'cyan'],
};

function describe(outcome: Outcome): string {
  const { host, status, result, task } = outcome;
  const [word] = STYLES[status];
  if (status === 'skipped') return `${host} | ${word}`;
  if (!['command', 'shell', 'raw'].includes(task.action) || !result.has('rc')) {
    return `${host} | ${word} => ${dumpJson(shownPart(outcome), true)}`;
  }
  const text = ['stdout', 'stderr', 'msg'].map((key) => str(result.get(key) ?? '')).join('');
  return `${host} | ${word.replace('!', '')} | rc=${result.get('rc')} >>\n${text}`;
}

/** The `ansible` command's output: one entry for each host. */
export function briefOutput(config: Config): Listener {
  const terminal = new Terminal(config);
  return (unredacted) => {
    const event = redact(unredacted, 'console');
    if (event.type === 'warning') printWarning(event.message, event.at);
    if (event.type !== 'result') return;
    printDiffs(terminal, config, event);
    terminal.line(describe(event), STYLES[event.status][1]);
  };
}
