import type { Config } from '#shared/config/config.ts';
import {
  type Listener,
  type Outcome,
  RECAP_KEYS,
  type Recap,
  type RunEvent,
  type TaskLabel,
} from '#shared/events/events.ts';
import { redact } from '#shared/events/redact.ts';
import { unifiedLines } from '#shared/events/unified.ts';
import { str } from '#shared/python/repr.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import { printWarning } from '../workspace.ts';
import { dumpJson, shownPart } from './result.ts';
import { type Colour, Terminal } from './terminal.ts';

const DIFF_COLOURS: Readonly<Record<string, Colour>> = { '+': 'green', '-': 'red', '@': 'cyan' };
const COUNT_COLOURS: Readonly<Record<keyof Recap, Colour>> = {
  ok: 'green',
  changed: 'yellow',
  unreachable: 'alarm',
  failed: 'red',
  skipped: 'cyan',
  rescued: 'green',
  ignored: 'purple',
};

export function printDiffs(terminal: Terminal, config: Config, { diffs, result }: Outcome): void {
  if (result.get('changed') !== true) return;
  for (const diff of diffs) {
    const lines = unifiedLines(diff, config.number('DIFF_CONTEXT'));
    for (const line of lines) terminal.line(line.replace(/\r$/, ''), DIFF_COLOURS[line.charAt(0)]);
    if (lines.length > 0) terminal.line('');
  }
}

/** ansible-playbook's default output. */
class ConsoleOutput {
  private readonly config: Config;
  private readonly verbosity: number;
  private readonly terminal: Terminal;
  /** A header that waits to see whether its task has anything to show. */
  private waiting: TaskLabel | undefined;
  private readonly warned = new Set<string>();

  constructor(config: Config, verbosity: number) {
    this.config = config;
    this.verbosity = verbosity;
    this.terminal = new Terminal(config);
  }

  private header(): void {
    const task = this.waiting;
    if (!task) return;
    this.waiting = undefined;
    this.terminal.banner(`${task.handler ? 'RUNNING HANDLER' : 'TASK'} [${task.name}]`);
    if (this.verbosity > 1 && task.at) this.terminal.line(`task path: ${task.at.file}:${task.at.line}`, 'grey');
  }

  private dump(outcome: Outcome): string {
    return dumpJson(shownPart(outcome), outcome.shown || this.verbosity > 2);
  }

  private failure(outcome: Outcome, where: string, item: string | undefined, looped: boolean): void {
    const { terminal } = this;
    this.header();
    const word = outcome.status === 'failed' ? 'FAILED!' : 'UNREACHABLE!';
    if (outcome.error && !looped) terminal.line(`[ERROR]: ${outcome.error}`, 'red');
    if (item) terminal.line(`failed: ${where} ${item} => ${this.dump(outcome)}`, 'red');
    // Ansible sums up a failed loop only when the task is a debug.
    else if (!looped || outcome.task.action === 'debug')
      terminal.line(`fatal: ${where}: ${word} => ${this.dump(outcome)}`, 'red');
    if (outcome.ignored && !item) terminal.line('...ignoring', 'cyan');
  }

  private outcome(outcome: Outcome, label: Value | undefined, looped: boolean): void {
    const { status, host, delegate, shown } = outcome;
    const where = delegate && delegate !== host && status !== 'skipped' ? `[${host} -> ${delegate}]` : `[${host}]`;
    const item = label === undefined ? undefined : `(item=${str(label)})`;
    if (status === 'failed' || status === 'unreachable') {
      this.failure(outcome, where, item, looped);
      return;
    }
    const skipped = status === 'skipped';
    if (skipped ? !this.config.flag('DISPLAY_SKIPPED_HOSTS') : looped) return;
    if (status === 'ok' && !this.config.flag('DISPLAY_OK_HOSTS')) return;
    this.header();
    printDiffs(this.terminal, this.config, outcome);
    const parts = [`${skipped ? 'skipping' : status}: ${where}`];
    if (item) parts.push(skipped ? `${item} ` : item);
    if ((shown && !skipped) || (this.verbosity > 0 && outcome.task.action !== 'gather_facts'))
      parts.push(this.dump(outcome));
    this.terminal.line(parts.join(' => '), skipped ? 'cyan' : status === 'ok' ? 'green' : 'yellow');
  }

  private recap(hosts: ReadonlyMap<string, Recap>, stats: Dict): void {
    const { terminal } = this;
    terminal.banner('PLAY RECAP');
    for (const [host, recap] of [...hosts].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const colour = recap.failed + recap.unreachable > 0 ? 'red' : recap.changed > 0 ? 'yellow' : 'green';
      const counts = RECAP_KEYS.map((key) =>
        terminal.paint(`${key}=${String(recap[key]).padEnd(4)}`, recap[key] > 0 ? COUNT_COLOURS[key] : undefined),
      );
      terminal.write(`${terminal.paint(host.padEnd(26), colour)} : ${counts.join(' ')}`);
    }
    terminal.line('');
    if (stats.size === 0 || !this.config.flag('SHOW_CUSTOM_STATS')) return;
    terminal.banner('CUSTOM STATS:');
    for (const [owner, data] of stats)
      terminal.line(
        `\t${owner === '_run' ? 'RUN' : owner}: ${dumpJson(data, true).replace(/\n\s*/g, ' ').replace(/ \}$/, '}')}`,
      );
    terminal.line('');
  }

  show(event: RunEvent): void {
    const { terminal, config } = this;
    switch (event.type) {
      case 'play':
        terminal.banner(`PLAY [${event.name}]`);
        break;
      case 'no-hosts':
        if (event.why === 'matched') terminal.line('skipping: no hosts matched', 'cyan');
        else terminal.banner('NO MORE HOSTS LEFT');
        break;
      case 'task':
        this.waiting = event.task;
        if (config.flag('DISPLAY_OK_HOSTS') && config.flag('DISPLAY_SKIPPED_HOSTS')) this.header();
        break;
      case 'item':
        this.outcome(event, event.label, false);
        break;
      case 'result':
        this.outcome(event, undefined, event.looped);
        break;
      case 'retry':
        terminal.line(`FAILED - RETRYING: [${event.host}]: ${event.task.name} (${event.left} retries left).`, 'grey');
        break;
      case 'included': {
        const item = event.label === undefined ? '' : ` => (item=${str(event.label)})`;
        terminal.line(`included: ${event.what} for ${event.hosts.join(', ')}${item}`, 'cyan');
        break;
      }
      case 'notified':
        if (this.verbosity > 1) terminal.line(`Notified: ${event.topics.join(', ')}`, 'grey');
        break;
      case 'warning':
        if (!this.warned.has(event.message)) printWarning(event.message, event.at);
        this.warned.add(event.message);
        break;
      case 'recap':
        this.recap(event.hosts, event.stats);
    }
  }
}

export function consoleOutput(config: Config, verbosity: number): Listener {
  const output = new ConsoleOutput(config, verbosity);
  return (event) => output.show(redact(event, 'console'));
}
