import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Machine } from '#agent/facts/machine.ts';
import { scratch } from '../support/towline.ts';

test('programs that are read ahead run once, and each keeps its own output or failure', async () => {
  const log = join(scratch(), 'log');
  const machine = new Machine({ PATH: '/usr/bin:/bin' });
  const counted = ['sh', '-c', `echo run >> ${log}; echo once`];
  const failing = ['sh', '-c', 'echo partial; exit 3'];
  const awkward = ['printf', '%s', "it's $HOME; `id`"];
  await machine.readAhead([counted, failing, ['no-such-program'], awkward, counted]);
  expect(readFileSync(log, 'utf8')).toBe('run\n');
  const outputs = [counted, failing, ['no-such-program'], awkward].map((argv) => machine.output(...argv));
  expect(outputs).toEqual(['once\n', undefined, undefined, "it's $HOME; `id`"]);
  expect(readFileSync(log, 'utf8')).toBe('run\n');
});
