import * as fc from 'fast-check';

/** Checks a property on the same inputs in every run, unless FUZZ_SEED and FUZZ_RUNS ask for others. */
export function fuzz(property, numRuns) {
  return fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? numRuns),
  });
}
