import { setFlagsFromString } from 'node:v8';

/**
 * Node 20's V8 sends a function to its optimising compiler after running 66 KiB of its bytecode. A run of a few
 * hundred tasks ends before that pays, and would spend a third of its processor time there. Later V8s lack the flag.
 */
const BUDGETS = process.versions.v8.startsWith('11.3.') ? { usual: 66 << 10, patient: 256 << 10 } : undefined;

function setBudget(kind: 'usual' | 'patient'): void {
  if (BUDGETS) setFlagsFromString(`--interrupt-budget=${BUDGETS[kind]}`);
}

/**
 * Loads or stores compiled code, ours or Node's, which V8 accepts only under the flags that it was made with. From
 * then on, only long work is optimised.
 */
export function withUsualFlags<T>(work: () => T): T {
  setBudget('usual');
  try {
    return work();
  } finally {
    setBudget('patient');
  }
}
