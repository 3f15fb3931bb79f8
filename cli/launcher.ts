import { homedir } from 'node:os';
import { join } from 'node:path';
import { LEAST_NODE, PROGRAM_FOLDER, VERSION } from '#shared/program.ts';
import { runBundle } from './code-cache.ts';
import { COMMANDS } from './commands.ts';
import { writeNotice, writeOutput } from './output/streams.ts';

function usage(): string {
  const sections = Object.entries(COMMANDS).map(([title, commands]) =>
    [`${title}:`, ...Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(12)}${summary}`)].join('\n'),
  );
  return `Usage: towline COMMAND [OPTIONS]\n\n${sections.join('\n\n')}\n\n'towline COMMAND --help' tells more. To start, try 'towline init fleet'.\n`;
}

try {
  homedir();
} catch {
  // A container may run us under a uid that has no account, and so no home.
  process.env.HOME = '/nonexistent';
}

if (process.argv[2] === 'help') process.argv = [...process.argv.toSpliced(2, 1), '--help'];

const name = process.argv[2] ?? '--help';
const internal = /^--process=([a-z-]+)$/.exec(name);

if (Number.parseInt(process.versions.node, 10) < LEAST_NODE) {
  writeNotice(`towline: this needs Node ${LEAST_NODE} or later, and ${process.execPath} is ${process.version}\n`);
  process.exitCode = 1;
} else if (internal) runBundle(join(PROGRAM_FOLDER, `process-${internal[1]}.cjs`));
else if (Object.values(COMMANDS).some((commands) => Object.hasOwn(commands, name))) {
  runBundle(join(PROGRAM_FOLDER, `command-${name}.cjs`));
} else if (name === '--version') writeOutput(`towline ${VERSION}\n`);
else if (['--help', '-h'].includes(name)) writeOutput(usage());
else {
  writeNotice(`towline: there is no command ${JSON.stringify(name)}\n\n${usage()}`);
  process.exitCode = 2;
}
