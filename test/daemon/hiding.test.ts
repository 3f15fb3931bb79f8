import { expect, test } from 'vitest';
import { Recorder } from '#agent/daemon/recorder.ts';
import { hiderOf } from '#agent/pull/hiding.ts';
import { dict } from '#shared/values/plain.ts';

const hide = hiderOf([`p@ss "w/o'rd"\\&!`, 'hunter2', 'yes'], ['{\n  a-line-of-a-key\n}\n']);

test.each([
  ['as it is', `p@ss "w/o'rd"\\&!`],
  ['in JSON', String.raw`p@ss \"w/o'rd\"\\&!`],
  ["in Python's repr", String.raw`p@ss "w/o\'rd"\\&!`],
  ['quoted for a shell', `p@ss "w/o'"'"'rd"\\&!`],
  ['in a path of a URL', 'p%40ss%20%22w/o%27rd%22%5C%26%21'],
  ['in a query', 'p%40ss+%22w%2Fo%27rd%22%5C%26%21'],
  ['in XML', `p@ss &quot;w/o'rd&quot;\\&amp;!`],
  ['when it is short', 'hunter2'],
  ['in hex', '68756e74657232'],
  ['in base64', 'aHVudGVyMg=='],
  ['from an encrypted file', 'a-line-of-a-key'],
])('a secret that is read back is hidden %s', (_, spelt) => {
  expect(hide(`password=${spelt};`)).toBe('password=(secret);');
});

test('other words are left alone', () => {
  expect(hide('yes, { hunter22 }')).toBe('yes, { hunter22 }');
});

test('an encrypted file that holds only a short word is hidden too', () => {
  expect(hiderOf([], ['Zk7pass\n'])('password=Zk7pass;')).toBe('password=(secret);');
});

test.each([
  ['that is cut in the middle of it', 'q'.repeat(20), (secret) => `${secret}${'.'.repeat(32_000 - 11)}`, 1],
  ['that hiding makes much shorter', 'q'.repeat(999), (secret) => `${secret}\n`.repeat(100), 66],
  ['that begins with a long one', 'q'.repeat(60_000), (secret) => `${secret}${'\n.'.repeat(10_000)}`, 1],
])('no part of a secret shows in output %s, and the last words stay', (_, secret, print, times) => {
  const recorder = new Recorder();
  recorder.hide = hiderOf([], [secret]);
  const result = dict({ stdout: `${print(secret)}end` });
  recorder.hear({ type: 'result', task: { name: 'n' }, status: 'failed', result, diffs: [], milliseconds: 0 });
  const words = recorder.tasks[0].report.output.replace('[The start is left out]', '').replace(/[.\n]/g, '');
  expect(words).toBe(`${'(secret)'.repeat(times)}end`);
});
