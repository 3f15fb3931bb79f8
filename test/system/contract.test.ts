import { beforeAll, describe, test } from 'vitest';
import { GROUPS, suitesOf } from '../contract/cases.ts';
import { assertContract } from '../contract/contract.ts';
import { observe } from '../contract/host.ts';

/** `CONTRACT=files` or `CONTRACT=files/copy,files/stat` runs only those. */
const chosen = process.env.CONTRACT?.split(',');

for (const group of GROUPS) {
  const cases = suitesOf(group)
    .filter(({ module }) => !chosen || chosen.includes(group) || chosen.includes(`${group}/${module}`))
    .flatMap((suite) => suite.cases);
  if (cases.length === 0) continue;

  describe(group, () => {
    const run = { observations: [], ending: '' };
    beforeAll(async () => {
      Object.assign(run, await observe(group, cases, 'towline apply'));
    }, 900_000);

    cases.forEach((item, index) => {
      test(`${item.module}: ${item.name}`, () => assertContract(item, run.observations[index], run.ending));
    });
  });
}
