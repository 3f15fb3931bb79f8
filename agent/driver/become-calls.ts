import type { Dict } from '#shared/values/value.ts';
import type { GatherOptions } from '../facts/gather.ts';
import type { ChangeObserver, Completion, Invocation } from '../module/invocation.ts';
import type { TaskContext } from '../module/module.ts';
import type { SourceEntry } from './project-source.ts';

/** The part of an invocation that is data. */
export type Order = Omit<Invocation, 'task' | 'observer' | 'signal' | 'become'>;

export interface Identity {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  /** `become_flags` ask for the environment of a login. */
  readonly login: boolean;
}

/** What the process of a `become_user` answers. */
export type UserCalls = {
  /** Gives up root for good, if there is an identity to take. */
  start(identity: Identity | undefined): void;
  run(order: Order, options: { stale: boolean; abortable: boolean }): Promise<Completion & { outdated: boolean }>;
  /** The options' environment is only what the task adds. */
  gather(options: GatherOptions): Promise<Dict>;
  abort(): void;
};

/** What it may ask of the executor's process, about the task at hand. */
export type ExecutorCalls = Omit<TaskContext, 'resultUnread'> &
  Pick<ChangeObserver, keyof ChangeObserver> & {
    survey(path: string): SourceEntry[];
    read(path: string, position: number): Buffer;
  };

/** Printed on standard error once the process runs, which tells that sudo wants nothing more. */
export const READY = 'towline: ready\n';

export function orderOf({ task, observer, signal, become, ...order }: Invocation): Order {
  return order;
}
