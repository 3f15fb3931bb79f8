import type * as Pep440 from '@renovatebot/pep440';
import { compare } from '../python/compare.ts';
import { str } from '../python/repr.ts';
import { truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Value } from '../values/value.ts';
import { choose, named } from './arguments.ts';

function invalid(version: string, kind: string): never {
  throw new TowlineError(`'${version}' is not a ${kind} version`);
}

function numberOrText(part: string): Value {
  return /^\d+$/.test(part) ? BigInt(part) : part;
}

/** The parts by which distutils' LooseVersion orders. */
export function looseParts(version: string): Value[] {
  return version
    .split(/(\d+|[a-z]+|\.)/)
    .filter((part) => part && part !== '.')
    .map(numberOrText);
}

function compareLoose(a: string, b: string): number {
  try {
    return compare(looseParts(a), looseParts(b));
  } catch {
    throw new TowlineError(`'${a}' and '${b}' cannot be compared: one has a number where the other has text`);
  }
}

function strictParts(version: string): Value[] {
  const parts = /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/.exec(version) ?? invalid(version, 'strict');
  // A release sorts after its alphas and betas.
  const [, major = '', minor = '', patch = '0', stage = 'release', count = '0'] = parts;
  return [major, minor, patch, stage, count].map(numberOrText);
}

const SEMANTIC = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;

/** Semantic Versioning 2.0, item 11: a pre-release comes first, and in it numbers come before text. */
function semanticParts(version: string): Value[] {
  const [, major = '', minor = '', patch = '', stage] = SEMANTIC.exec(version) ?? invalid(version, 'semantic');
  const labels = (stage?.split('.') ?? []).map(numberOrText).map((label) => [typeof label === 'string', label]);
  return [...[major, minor, patch].map(numberOrText), stage === undefined, labels];
}

function comparePep440(a: string, b: string): number {
  const pep440: typeof Pep440 = require('@renovatebot/pep440');
  return pep440.compare(pep440.valid(a) ?? invalid(a, 'PEP 440'), pep440.valid(b) ?? invalid(b, 'PEP 440'));
}

const ORDERS = named<(a: string, b: string) => number>({
  loose: compareLoose,
  strict: (a, b) => compare(strictParts(a), strictParts(b)),
  'semver semantic': (a, b) => compare(semanticParts(a), semanticParts(b)),
  pep440: comparePep440,
});

const OPERATORS = named<(order: number) => boolean>({
  '== = eq': (order) => order === 0,
  '!= <> ne': (order) => order !== 0,
  '< lt': (order) => order < 0,
  '<= le': (order) => order <= 0,
  '> gt': (order) => order > 0,
  '>= ge': (order) => order >= 0,
});

export const VERSION_TESTS: Registry<Plugin> = named({
  'version version_compare': plugin(
    ['version', 'operator?', 'strict?', 'version_type?'],
    (own, other, operator = 'eq', strict = null, type = null) => {
      if (strict !== null && type !== null) throw new TowlineError('give strict or version_type, not both');
      if (!truthy(own) || !truthy(other)) throw new TowlineError('a version to compare is empty');
      const order = choose(ORDERS, type ?? (truthy(strict) ? 'strict' : 'loose'), 'version_type');
      return choose(OPERATORS, operator, 'the operator')(order(str(own), str(other)));
    },
  ),
});
