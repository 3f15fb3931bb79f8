import type { Readable, Writable } from 'node:stream';
import { frame, Unframer } from '#shared/frame.ts';
import { messageOf, TowlineError, Unsupported } from '#shared/source/error.ts';
import { isDict, PyObject, type Value } from '#shared/values/value.ts';

/** What one end answers. Arguments and results must survive a structured clone. */
type Calls = Record<string, (...args: never[]) => unknown>;

type Message =
  | { readonly id: number; readonly call: string; readonly args: never[] }
  | { readonly id: number; readonly value: unknown }
  | { readonly id: number; readonly error: string; readonly unsupported: boolean; readonly hint: string | undefined };

/** A value that can cross to another process: evaluated throughout, and with dates and the like as text. */
export function portable(value: Value): Value {
  if (Array.isArray(value)) return Array.from(value, portable);
  if (isDict(value)) return new Map([...value].map(([key, item]) => [key, portable(item)]));
  return value instanceof PyObject ? value.str() : value;
}

/** Calls in both directions between two of our processes. */
export class Channel<Theirs extends Calls> {
  private readonly output: Writable;
  private readonly ours: Calls;
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private lastId = 0;
  private ended: Error | undefined;

  constructor(input: Readable, output: Writable, ours: Calls) {
    this.output = output;
    this.ours = ours;
    const unframer = new Unframer();
    input.on('data', (piece: Buffer) => {
      for (const message of unframer.take(piece)) void this.receive(message as Message);
    });
    // Whoever owns the other process sees it end, and says why.
    output.on('error', () => {});
  }

  call<Name extends keyof Theirs & string>(
    name: Name,
    ...args: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.ended) throw this.ended;
      this.waiting.set(++this.lastId, { resolve, reject });
      this.send({ id: this.lastId, call: name, args });
    });
  }

  /** For a call whose answer nobody needs. Calls arrive in order. */
  notify<Name extends keyof Theirs & string>(name: Name, ...args: Parameters<Theirs[Name]>): void {
    this.send({ id: 0, call: name, args });
  }

  /** Fails every call that is open, and every later one. */
  end(reason: Error): void {
    this.ended = reason;
    for (const { reject } of this.waiting.values()) reject(reason);
    this.waiting.clear();
  }

  private send(message: Message): void {
    this.output.write(Buffer.concat(frame(message)));
  }

  private async receive(message: Message): Promise<void> {
    const { id } = message;
    if ('call' in message) {
      try {
        const value = await (Object.hasOwn(this.ours, message.call) ? this.ours[message.call] : undefined)?.(
          ...message.args,
        );
        if (id) this.send({ id, value });
      } catch (error) {
        const hint = error instanceof TowlineError ? error.hint : undefined;
        this.send({ id, error: messageOf(error), unsupported: error instanceof Unsupported, hint });
      }
      return;
    }
    const caller = this.waiting.get(id);
    this.waiting.delete(id);
    if ('error' in message)
      caller?.reject(new (message.unsupported ? Unsupported : TowlineError)(message.error, { hint: message.hint }));
    else caller?.resolve(message.value);
  }
}
