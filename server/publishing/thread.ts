import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { TowlineError } from '#shared/source/error.ts';
import { evaluate, type Surroundings } from './evaluation.ts';
import { asBuffer, type Job, type Services, type ThreadData } from './job.ts';

/** The evaluating thread's side. `shared/` reads synchronously, so each call waits for the server's answer. */
export function serveEvaluations(resolveModule: Surroundings['resolveModule']): void {
  const { calls, answered, vaultKeys } = workerData as ThreadData;
  function remote<Name extends keyof Services>(
    name: Name,
  ): (...args: Parameters<Services[Name]>) => ReturnType<Services[Name]> {
    return (...args) => {
      Atomics.store(answered, 0, 0);
      calls.postMessage([name, args]);
      // The notice of the last answer can come after that answer was taken, and must not pass for this one.
      while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
      const { result, fault } = receiveMessageOnPort(calls)?.message ?? {};
      if (fault) throw new (fault.known ? TowlineError : Error)(fault.message);
      return result;
    };
  }
  const services: Services = {
    read: remote('read'),
    store: remote('store'),
    topic: remote('topic'),
    passwords: remote('passwords'),
    keepPassword: remote('keepPassword'),
  };
  const keys = vaultKeys.map(({ label, password }) => ({ label, password: asBuffer(password) }));
  parentPort?.on('message', (job: Job) =>
    parentPort?.postMessage(evaluate(job, { services, resolveModule, vaultKeys: keys })),
  );
}
