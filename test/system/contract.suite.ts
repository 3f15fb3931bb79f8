import { beforeAll, describe, test } from 'vitest';
import { GROUPS, suitesOf } from '../contract/cases.ts';
import { assertContract } from '../contract/contract.ts';
import { observe } from '../contract/host.ts';

/** `CONTRACT=files` or `CONTRACT=files/copy,files/stat` runs only those. */
const chosen = process.env.CONTRACT?.split(',');

function describeGroup(group) {
  const cases = suitesOf(group)
    .filter(({ module }) => !chosen || chosen.includes(group) || chosen.includes(`${group}/${module}`))
    .flatMap((suite) => suite.cases);

  describe.skipIf(cases.length === 0)(group, () => {
    const run = { observations: [], ending: '' };
    beforeAll(async () => {
      Object.assign(run, await observe(group, cases, 'towline apply'));
    }, 900_000);

    cases.forEach((item, index) => {
      test(`${item.module}: ${item.name}`, () => assertContract(item, run.observations[index], run.ending));
    });
  });
}

/** One file for all groups would outlast every other test, with a core idle. So two take alternate groups. */
export function contractSuite(half) {
  for (const [index, group] of GROUPS.entries()) if (index % 2 === half) describeGroup(group);
}
