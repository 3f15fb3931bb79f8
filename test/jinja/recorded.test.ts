import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FAMILIES } from './generator.ts';
import { outcome } from './outcome.ts';

// The start of runs of record.ts with ansible-core 2.20, less the cases where only one engine fails and those in
// docs/differences.md. Which of two faults in a template is met first is not compared.
const verdict = (text) => (text.startsWith('=') ? text : 'fails');

test.each(FAMILIES)('generated templates give what Ansible gave: %s', (family) => {
  const recorded = JSON.parse(readFileSync(new URL(`recorded/${family}.json`, import.meta.url), 'utf8'));
  const differing = recorded.filter(([template, expected]) => verdict(outcome(template)) !== verdict(expected));
  expect(recorded.length).toBeGreaterThan(100);
  expect(differing).toEqual([]);
});
