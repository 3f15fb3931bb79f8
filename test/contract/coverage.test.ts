import { expect, test } from 'vitest';
import { loadModule, MODULE_NAMES, resolveModule } from '#agent/modules/catalogue.ts';
import { GROUPS, suitesOf } from './cases.ts';

const suites = GROUPS.flatMap(suitesOf);

test('every module has contract cases', () => {
  const covered = suites.map(({ module }) => resolveModule(module));
  expect(MODULE_NAMES.filter((name) => !covered.includes(name))).toEqual([]);
});

test('every case has been recorded as it now stands', () => {
  const stale = suites.flatMap(({ cases }) => cases.filter((item) => !item.expect));
  expect(stale.map(({ module, name }) => `${module}: ${name}`)).toEqual([]);
});

test('every module is listed under its own name', async () => {
  const modules = await Promise.all(MODULE_NAMES.map(loadModule));
  expect(modules.map(({ name }) => name)).toEqual(MODULE_NAMES);
});
