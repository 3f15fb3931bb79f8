import { cachedDataVersionTag } from 'node:v8';
import { expect, test } from 'vitest';
import { withUsualFlags } from '../cli/optimiser.ts';

test("code is loaded under the flags that Node started with, or Node's own code cache would be refused", () => {
  const started = cachedDataVersionTag();
  expect([withUsualFlags(cachedDataVersionTag), withUsualFlags(cachedDataVersionTag)]).toEqual([started, started]);
});
