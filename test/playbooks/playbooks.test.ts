import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch, towline } from '../support/towline.ts';
import { prepareRun, readCases, transcript } from './cases.ts';

test.for(readCases())('$name runs as under Ansible', async ({ files, runs, recording }) => {
  const cwd = scratch(files);
  const texts = [];
  for (const run of runs)
    texts.push(transcript(await towline(['apply', ...run.args], { cwd, env: prepareRun(run, cwd) }), cwd));
  expect(texts.join('\n')).toBe(readFileSync(recording, 'utf8'));
});
