import { constants } from 'node:buffer';
import { expect, test } from 'vitest';
import { whyStopped } from '#server/publishing/stoppably.ts';
import { asTowlineError } from '#shared/source/error.ts';
import { thrownBy } from '../support/thrown.ts';

test("a text longer than Node can hold is the input's fault, and another range error is ours", () => {
  const tooLong = thrownBy(() => 'x'.repeat(constants.MAX_STRING_LENGTH + 1));
  expect([asTowlineError(tooLong).message, whyStopped(tooLong)]).toEqual([expect.stringMatching(/too long/), 'long']);
  expect(() => asTowlineError(thrownBy(() => 'x'.repeat(-1)))).toThrow(RangeError);
});
