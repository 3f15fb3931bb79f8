import { expect, test } from 'vitest';
import { compareVersions } from '#agent/modules/packages/apt/version.ts';
import { isProvenMet, rejoin } from '#agent/modules/packages/pip/requirements.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
// From `dpkg --compare-versions` and Python's `fnmatch.fnmatchcase`.
import recorded from './recorded.json' with { type: 'json' };

test('Debian versions are ordered as dpkg orders them', () => {
  const ranked = recorded.dpkgOrder.flatMap((equal, rank) => equal.map((version) => ({ version, rank })));
  for (const a of ranked) {
    for (const b of ranked) {
      expect(Math.sign(compareVersions(a.version, b.version)), `${a.version} ${b.version}`).toBe(
        Math.sign(a.rank - b.rank),
      );
    }
  }
});

test.each(Object.entries(recorded.fnmatch))('%j matches what it matches in Python', (pattern, matches) => {
  expect(recorded.names.filter((name) => fnmatch(name, pattern))).toEqual(matches);
});

test('a pattern with many stars is answered', () => {
  expect(fnmatch('a'.repeat(5000), `${'*a'.repeat(50)}*b`)).toBe(false);
});

test.each([
  ['Zope_Interface', true],
  ['zope.interface == 1.10.0', true],
  ['zope.interface>1.9,!=1.11,<2', true],
  ['zope.interface==1.*', true],
  ['zope.interface~=1.4', true],
  ['zope.interface~=1.4.0', false],
  ['zope.interface==1.1.*', false],
  ['zope.interface>=1.11', false],
  ['zope.interface[test]', false],
  ['zope.interface; python_version < "3"', false],
  ['early>=2', false],
  ['early>=1', true],
  ['unnumbered', true],
  ['unnumbered>=1', false],
  ['zope.interface>=x', false],
  ['absent', false],
])('PEP 440: %s is proven met: %s', (requirement, met) => {
  const installed = new Map(Object.entries({ 'zope-interface': '1.10', early: '2rc1', unnumbered: '' }));
  expect(isProvenMet(requirement, installed)).toBe(met);
});

test('requirements that were split at commas are put together again', () => {
  expect(rejoin(['a>1', '<2', 'b[x', 'y]', 'c,d'])).toEqual(['a>1,<2', 'b[x,y]', 'c', 'd']);
});
