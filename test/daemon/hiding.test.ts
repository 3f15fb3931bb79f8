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

test('output that is cut in the middle of a secret shows no part of it', () => {
  const recorder = new Recorder();
  recorder.hide = hide;
  const result = dict({ stdout: `a-line-of-a-key${'.'.repeat(32_000 - 8)}` });
  recorder.hear({ type: 'result', task: { name: 'n' }, status: 'failed', result, diffs: [], milliseconds: 0 });
  expect(recorder.tasks[0].report.output.replaceAll('.', '')).toBe('(secret)');
});

test('output that hiding makes much shorter shows no part of a secret either', () => {
  const line = 'q'.repeat(999);
  const recorder = new Recorder();
  recorder.hide = hiderOf([], [line]);
  const result = dict({ stdout: `${line}\n`.repeat(100) });
  recorder.hear({ type: 'result', task: { name: 'n' }, status: 'failed', result, diffs: [], milliseconds: 0 });
  expect(recorder.tasks[0].report.output).not.toContain('q');
});
