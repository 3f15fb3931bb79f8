import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { showProgress, withProgress } from '../cli/output/progress.ts';
import { writeNotice } from '../cli/output/streams.ts';
import { everyCommand } from './support/commands.ts';
import { ROOT, towline } from './support/towline.ts';

vi.mock('../cli/output/streams.ts');

test('every command has help with an example, and the examples use only flags that exist', async () => {
  const commands = await everyCommand();
  expect(commands.map(({ words }) => words.join(' '))).toEqual(expect.arrayContaining(['apply', 'agent join']));
  for (const { words, command } of commands) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = help.split(/\nExamples?:\n/)[1] ?? '';
    expect(examples, words.join(' ')).toContain(`towline ${words.join(' ')}`);
    if (command.commands.length > 0) continue;
    const known = command.options.flatMap(({ long, short }) => [long, short]);
    for (const [, line] of examples.replace(/'.*?'|".*?"/g, '').matchAll(/towline (.*)/g))
      expect(known, line).toEqual(expect.arrayContaining(line.match(/(?<= )--?[a-z][\w-]*/g) ?? []));
  }
}, 120_000);

test("'help COMMAND' is that command's help", async () => {
  expect((await towline(['help', 'agent', 'join'])).stdout).toMatch(/^Usage: towline agent join/);
});

test('bash completes commands, subcommands, flags and choices', async () => {
  const { stdout: script } = await towline(['completion', 'bash']);
  const complete = (...words) =>
    execFileSync('bash', ['-s', 'towline', ...words], {
      input: `${script}\nCOMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _towline towline "\${@: -1}" "\${@: -2:1}"; echo "\${COMPREPLY[*]}"`,
      encoding: 'utf8',
    }).trim();
  expect(complete('pu')).toBe('publish');
  expect(complete('agent', 'j')).toBe('join');
  expect(complete('agent', 'gu')).toBe('');
  expect(complete('apply', 'site.yml', '--sy')).toBe('--syntax-check');
  expect(complete('doc', 'linei')).toBe('lineinfile');
  expect(complete('run', 'all', '--module-name', '=', 'linei')).toBe('lineinfile');
  expect(complete('agent', 'start', '--log-format', 'j')).toBe('json journal');
});

test('in a pipe, only slow work shows progress, in plain lines', async () => {
  vi.useFakeTimers();
  await withProgress('quick', async () => {});
  await withProgress('starting', async () => {
    showProgress('web1:\n\x1b[2J');
    vi.advanceTimersByTime(60_000);
    vi.setSystemTime(Date.now() + 60_000);
    showProgress('busy, with no timer');
  });
  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();
  expect(vi.mocked(writeNotice).mock.calls.flat()).toEqual(['web1: \\x1b[2J\n', 'busy, with no timer\n']);
});

test('the build holds the licences of the libraries in it, direct or not', () => {
  const licences = readFileSync(join(ROOT, 'dist/LICENCES.txt'), 'utf8');
  for (const name of ['nunjucks', 'find-my-way', 'htmx.org']) expect(licences).toContain(`\n${name} `);
  expect(licences).toContain(readFileSync(join(ROOT, 'node_modules/yaml/LICENSE'), 'utf8').trim());
});
