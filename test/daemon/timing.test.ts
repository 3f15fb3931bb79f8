import { json } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { backoff, retryAfterMs } from '#agent/daemon/backoff.ts';
import { decide } from '#agent/daemon/decision.ts';
import { contentKey } from '#agent/daemon/job.ts';
import { progressSender } from '#agent/daemon/progress.ts';
import { offsetOf, runTimes, Ticker } from '#agent/daemon/schedule.ts';
import { DEFAULT_SCHEDULE } from '#shared/wire/manifest.ts';
import { fuzz } from '../support/fuzz.ts';
import { agentOf, contentOf, manifestOf } from './support.ts';

test('back-off grows to a minute, is spread, and is never less than Retry-After', async () => {
  expect([1, 2, 3, 7, 5000].map((failures) => backoff(failures, 0, () => 1))).toEqual([
    1000, 2000, 4000, 60_000, 60_000,
  ]);
  expect(backoff(3, 0, () => 0)).toBe(2000);
  const inputs = [fc.integer({ min: 1, max: 50 }), fc.nat(3_600_000), fc.double({ min: 0, max: 1, noNaN: true })];
  await fuzz(
    fc.property(...inputs, (failures, asked, dice) => backoff(failures, asked, () => dice) >= asked),
    100,
  );
});

test("Retry-After is read as seconds, or as a date on the server's clock", () => {
  expect(retryAfterMs('120', undefined)).toBe(120_000);
  expect(retryAfterMs('Fri, 31 Dec 1999 23:59:59 GMT', 'Fri, 31 Dec 1999 23:59:29 GMT')).toBe(30_000);
  expect(retryAfterMs('soon', undefined)).toBe(0);
});

test('offsets spread a fleet evenly over the interval', () => {
  const tenths = new Array(10).fill(0);
  for (let n = 0; n < 2000; n++) tenths[Math.floor(offsetOf(`web${n}`, [0, 60_000, 120_000]) / 6000)]++;
  expect(tenths).toHaveLength(10);
  for (const count of tenths) expect(Math.abs(count - 200)).toBeLessThan(50);
  expect(offsetOf('web1', [0, 86_400_000])).toBeLessThan(300_000);
});

test('a host runs at each tick of the cron expression, at an offset of its own', async () => {
  const times = await runTimes('*/5 * * * *', 'web1');
  expect(times[1] - times[0]).toBe(300_000);
  expect(times[0] % 300_000).toBe(offsetOf('web1', [0, 300_000]));
});

test("a tick that has just passed is the next run, while the host's offset lasts", async () => {
  const [then, host] = [new Date(Date.now() - 1000), 'web1'];
  const cron = `${then.getSeconds()} ${then.getMinutes()} * * * *`;
  const [next] = await runTimes(cron, host);
  expect(next).toBe(then.setMilliseconds(0) + offsetOf(host, [0, 3_600_000]));
});

test('a tick that the clock has jumped past is not one to end a poll at', async () => {
  const ticker = new Ticker(() => {});
  ticker.follow('0 0 1 1 *', 'web1');
  const next = await vi.waitUntil(() => ticker.next, 20_000);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(next + 1);
  onTestFinished(() => clock.mockRestore());
  expect(ticker.next).toBeUndefined();
});

describe('whether to run', () => {
  const attempted = { revision: 'r1', content: contentKey(contentOf()), check: false };
  const last = { outcome: 'converged', endedAt: 100_000 };
  const mode = (name) => ({ schedule: { ...DEFAULT_SCHEDULE, mode: name } });
  const retry = { history: { retry: { count: 1, seconds: 60 } }, last: { outcome: 'failed' } };

  test.each([
    ['a new sequence alone', {}, undefined, undefined],
    ['a tick', {}, 'schedule', 'schedule'],
    ['new content', { manifest: { revision: 'r2', content: contentOf('x') } }, undefined, 'revision'],
    ["a peer's new value", { manifest: { content: contentOf(undefined, 'x') } }, undefined, 'peers'],
    ['a new converge', { manifest: { converge: 'c1' } }, undefined, 'converge'],
    [
      'a converge that was answered',
      { manifest: { converge: 'c1' }, history: { converge: 'c1' } },
      undefined,
      undefined,
    ],
    ['a turn in a roll-out', { manifest: { admitted: 7 }, history: { admitted: 6 } }, undefined, 'revision'],
    ['one that was taken', { manifest: { sequence: 9, admitted: 7 }, history: { admitted: 7 } }, undefined, undefined],
    ['a change of mode', { manifest: mode('audit') }, undefined, 'revision'],
    ['a tick in on-change mode', { manifest: mode('on-change') }, 'schedule', undefined],
    [
      'a tick in on-change mode after a failure',
      { manifest: mode('on-change'), last: { outcome: 'failed' } },
      'schedule',
      'schedule',
    ],
    ['a pause', { manifest: { converge: 'c1' }, pause: { by: 'ana', reason: '', until: null } }, 'manual', undefined],
    ['a tick during the retry delay', retry, 'schedule', undefined],
    ['a tick after it', { ...retry, now: 161_000 }, 'schedule', 'retry'],
    ['a tick after the clock was set back', { ...retry, now: 5 }, 'schedule', 'retry'],
    ['a run by hand during it', retry, 'manual', 'manual'],
    ['a reboot that is still to come', { history: { reboot: { boot: 'b1' } } }, 'manual', undefined],
    ['the boot after it', { manifest: mode('on-change'), history: { reboot: { boot: 'b0' } } }, undefined, 'boot'],
  ])('%s', (_, given, occasion, trigger) => {
    const situation = {
      boot: 'b1',
      now: 110_000,
      ...given,
      manifest: manifestOf(given.manifest),
      history: { attempted, ...given.history },
      last: { ...last, ...given.last },
    };
    expect(decide(situation, occasion).job?.trigger).toBe(trigger);
  });
});

test.each([
  ['schedule', [60, 120]],
  ['revision', [0, 60, 120]],
])('a run for a %s calls in each minute, also when the server fails', async (trigger, expected) => {
  const heard = [];
  const { client } = await agentOf(async (request, response) => {
    heard.push((await json(request)).done);
    response.writeHead(500).end();
  });
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const send = progressSender(client, { trigger }, true);
  for (let second = 0; second <= 150; second++, vi.advanceTimersByTime(1000)) send({ done: second });
  await client.call('/last', { method: 'POST', body: { done: 150 } }).catch(() => {});
  await expect.poll(() => heard.toSorted((a, b) => a - b)).toEqual([...expected, 150]);
});
