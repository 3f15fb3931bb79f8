import type { Value } from '../values/value.ts';
import { type Bound, PyFunction, type Signature } from './signature.ts';

export interface Method<Self> {
  readonly signature: Signature;
  run(self: Self, bound: Bound): Value;
}

export type Methods<Self> = Readonly<Record<string, Method<Self>>>;

export function method<Self>(signature: Signature, run: (self: Self, ...named: Value[]) => Value): Method<Self> {
  return { signature, run: (self, { named }) => run(self, ...named) };
}

export function boundMethod<Self>(methods: Methods<Self>, self: Self, name: string): PyFunction | undefined {
  const found = Object.hasOwn(methods, name) ? methods[name] : undefined;
  return found && new PyFunction(name, found.signature, (bound) => found.run(self, bound));
}
