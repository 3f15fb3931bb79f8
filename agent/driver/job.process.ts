import { buffer } from 'node:stream/consumers';
import { deserialize } from 'node:v8';
import { messageOf } from '#shared/source/error.ts';
import { dict } from '#shared/values/plain.ts';
import { Readings } from '../host/readings.ts';
import type { ChangeObserver } from '../module/invocation.ts';
import { fail, type TaskContext } from '../module/module.ts';
import { convergeWithin, type Job, storeResult } from './jobs.ts';

const needsProject = (): never =>
  fail("A module that reads the project's files cannot be left running with 'poll: 0'.");

/** The run that started this job has moved on, and may have ended. */
const task: TaskContext = {
  find: needsProject,
  render: needsProject,
  decrypt: needsProject,
  variable: async () => undefined,
  upcoming: async () => [],
  warn: () => {},
};
const observer: ChangeObserver = { before: async () => {}, after: async () => {}, manages: () => {} };

async function main(): Promise<void> {
  const { order, file }: Job = deserialize(await buffer(process.stdin));
  const site = { environment: { ...process.env } as Record<string, string>, readings: new Readings() };
  const result = await convergeWithin({ ...order, task, observer }, site).then(
    (completion) => completion.result,
    (error: unknown) => dict({ failed: true, msg: messageOf(error) }),
  );
  storeResult(file, result);
}

void main();
