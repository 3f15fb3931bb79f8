import { expect, test } from 'vitest';
import { DEFAULT_WAVES, decide } from '#server/rollouts/waves.ts';

const course = { waves: DEFAULT_WAVES, wave: 0, soakMs: 0 };
const member = (host, state, silent) => ({
  host,
  plays: 'web',
  wave: null,
  state,
  silent,
  paused: false,
  finished_at: 0,
});
const fleet = (done, silent) => [
  ...Array.from({ length: done }, (_, i) => member(`done${i}`, 'done', false)),
  ...Array.from({ length: silent }, (_, i) => member(`away${i}`, 'pending', true)),
];

test('the first host back from a cut in the network does not release the revision to all the rest', () => {
  expect(decide(course, fleet(1, 9), [], 60_000).state).toBe('rolling');
  expect(decide(course, fleet(1, 9), [], 601_000).state).toBe('complete');
});

test('a few dead hosts hold nothing up', () => {
  expect(decide(course, fleet(6, 4), [], 1).state).toBe('complete');
  expect(decide(course, fleet(1, 2), [], 1).state).toBe('complete');
});
