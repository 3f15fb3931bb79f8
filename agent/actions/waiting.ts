import { setTimeout as sleep } from 'node:timers/promises';
import { PyDateTime } from '#shared/python/datetime.ts';
import { reprFloat } from '#shared/python/repr.ts';
import { localOffset, readClock } from '#shared/python/time.ts';
import { bool, float, int, str } from '../module/params.ts';
import { defineAction } from './action.ts';

function timestamp(): string {
  const seconds = Date.now() / 1000;
  return new PyDateTime(readClock(seconds, localOffset(seconds))).str();
}

export const pause = defineAction({
  name: 'ansible.builtin.pause',
  summary: 'Wait for a time, or for an answer.',
  params: {
    seconds: float('How long to wait.'),
    minutes: float('How long to wait.'),
    prompt: str('The question to ask.'),
    echo: bool('Show the answer as it is typed.', { default: true }),
  },
  rules: { exclusive: [['seconds', 'minutes']] },
  once: true,
  async perform({ seconds, minutes, prompt, echo }, { run, signal, evaluation, task }) {
    const [start, began] = [timestamp(), performance.now()];
    const wait = minutes === undefined ? seconds : Math.trunc(minutes) * 60;
    let answer: string | undefined = '';
    if (wait !== undefined) await sleep(Math.max(1, Math.trunc(wait)) * 1000, undefined, { signal });
    else answer = await run.stage.ask(`${prompt ?? 'Press enter to continue'}: `, { hidden: !echo, hasDefault: false });
    if (answer === undefined)
      run.emit({ type: 'warning', message: 'There is no terminal, so pause does not wait', at: task.at });
    if (!echo) evaluation.secrecy.secret = true;
    const elapsed = (performance.now() - began) / 1000;
    const [amount, unit] = seconds === undefined ? [elapsed / 60, 'minutes'] : [elapsed, 'seconds'];
    const stdout = `Paused for ${reprFloat(Math.round(amount * 100) / 100)} ${unit}`;
    const times = { start, stop: timestamp(), delta: Math.trunc(elapsed) };
    return { result: { rc: 0, stdout, stderr: '', ...times, echo, user_input: answer ?? '' } };
  },
});

export const waitForConnection = defineAction({
  name: 'ansible.builtin.wait_for_connection',
  summary: 'Wait until the host can be reached, which it can: Towline runs on it.',
  params: {
    delay: int('Seconds to wait first.', { default: 0 }),
    sleep: int('Seconds between tries.', { default: 1 }),
    timeout: int('Seconds after which to give up.', { default: 600 }),
    connect_timeout: int('Seconds that one try may take.', { default: 5 }),
  },
  connects: true,
  async perform({ delay }, { signal }) {
    await sleep(delay * 1000, undefined, { signal });
    return { result: { elapsed: delay } };
  },
});
