import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Config } from '#shared/config/config.ts';
import { printable } from '#shared/text/printable.ts';
import { writeOutput } from './streams.ts';

const COLOURS = {
  red: '0;31',
  green: '0;32',
  yellow: '0;33',
  cyan: '0;36',
  purple: '1;35',
  grey: '1;30',
  alarm: '1;31',
};
export type Colour = keyof typeof COLOURS;

/** Writes a run's lines to standard output, coloured if that is a terminal. */
export class Terminal {
  private readonly coloured: boolean;
  private readonly width: number;

  constructor(config: Config) {
    // The first test spares a run that writes to a file or pipe the loading of node:tty.
    const interactive = fstatSync(1).isCharacterDevice() && isatty(1);
    this.coloured = config.flag('ANSIBLE_FORCE_COLOR') || (interactive && !config.flag('ANSIBLE_NOCOLOR'));
    this.width = Math.max(79, interactive ? process.stdout.columns - 1 : 0);
  }

  /** Text that is safe to write, in a colour. */
  paint(text: string, colour?: Colour): string {
    const safe = printable(text);
    return this.coloured && colour ? `\x1b[${COLOURS[colour]}m${safe}\x1b[0m` : safe;
  }

  /** Writes what `paint` gave. */
  write(painted: string): void {
    writeOutput(`${painted}\n`);
  }

  line(text: string, colour?: Colour): void {
    this.write(this.paint(text, colour));
  }

  banner(title: string): void {
    this.line(`\n${title} ${'*'.repeat(Math.max(3, this.width - title.length))}`);
  }
}
