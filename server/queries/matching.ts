import { RECAP_KEYS } from '#shared/events/events.ts';
import { matchPattern } from '#shared/inventory/patterns.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { TowlineError } from '#shared/source/error.ts';
import { parseDuration } from '#shared/text/duration.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import type { Data } from '#shared/wire/data.ts';
import type { Fleet } from '../fleet.ts';
import type { Layout } from '../publishing/layout.ts';
import { HOST_FLAGS, HOST_STATUSES, type HostSummary } from '../routes/shapes.ts';
import { factOfEachHost } from './facts.ts';
import type { Comparison, Filter } from './filter.ts';

type Test = (host: HostSummary) => boolean;
type Field = (host: HostSummary) => Data | readonly string[] | undefined;

const FIELDS = new Map<string, Field>([
  ['host', ({ host }) => host],
  ['status', ({ status }) => status],
  ['state', ({ status }) => status],
  ['group', ({ groups }) => ['all', ...groups]],
  ['revision', ({ revision }) => revision],
  ['applied_revision', ({ applied_revision }) => applied_revision],
  ['target_revision', ({ target_revision }) => target_revision],
  ['mode', ({ mode }) => mode],
  ['flag', ({ flags }) => flags],
  ['version', ({ agent_version }) => agent_version],
  ['failure', ({ failure }) => failure && [failure.task, failure.message, failure.signature]],
  ['last_seen', ({ last_seen }) => last_seen && (Date.now() - Date.parse(last_seen)) / 1000],
  ...RECAP_KEYS.map((key): [string, Field] => [`recap.${key}`, ({ recap }) => recap?.[key]]),
]);

const CHOICES: Readonly<Record<string, readonly string[]>> = {
  status: HOST_STATUSES,
  state: HOST_STATUSES,
  flag: HOST_FLAGS,
};

/** Runs of digits compare as numbers, so 9 comes before 10, and 22.04 before 22.10. */
const natural = new Intl.Collator('en', { numeric: true });

function holds(actual: string | number | boolean, { operator, value }: Comparison): boolean {
  const text = String(actual);
  const numeric = typeof actual === 'number' && value !== '' && !Number.isNaN(Number(value));
  if (operator === '~') return text.toLowerCase().includes(value.toLowerCase());
  if (operator === '=' || operator === '!=') {
    if (numeric) return actual === Number(value);
    return (
      text.toLowerCase() === value.toLowerCase() ||
      (/[*?]/.test(value) && fnmatch(text.toLowerCase(), value.toLowerCase()))
    );
  }
  if (typeof actual === 'number' && !numeric) return false;
  const order = numeric ? actual - Number(value) : natural.compare(text, value);
  return (
    (order < 0 && operator[0] === '<') || (order > 0 && operator[0] === '>') || (order === 0 && operator[1] === '=')
  );
}

/** A list passes if any of its items does, and what a host lacks passes nothing. `!=` is the opposite of `=`. */
function compare(field: Field, comparison: Comparison): Test {
  const passes = (actual: ReturnType<Field>): boolean =>
    Array.isArray(actual)
      ? actual.some(passes)
      : actual !== undefined && typeof actual !== 'object' && holds(actual, comparison);
  return (host) => passes(field(host)) !== (comparison.operator === '!=');
}

function ownField(comparison: Comparison): Test {
  const { field, operator } = comparison;
  let { value } = comparison;
  const read = FIELDS.get(field);
  if (!read) {
    const hint = didYouMean(field, [...FIELDS.keys()]) ?? `For a fact, write facts.${field}.`;
    throw new TowlineError(`A filter has no field '${field}'`, { hint });
  }
  const choices = CHOICES[field];
  if (choices) value = value.replace(/[ _]/g, '-');
  if (choices && !choices.some((choice) => holds(choice, { ...comparison, value }))) {
    throw new TowlineError(`No ${field} is '${value}'`, { hint: `It is one of ${choices.join(', ')}.` });
  }
  if (field === 'last_seen') {
    const age = parseDuration(value);
    if (age === undefined) throw new TowlineError('last_seen is compared with an age, as in last_seen>10m');
    value = String(age);
  }
  return compare(read, {
    ...comparison,
    value: field.endsWith('revision') && operator.endsWith('=') ? `${value}*` : value,
  });
}

/** Makes a filter ready to test hosts, with the facts that it names read in. */
export async function compileFilter(
  fleet: Fleet,
  filter: Filter,
  hosts: readonly HostSummary[],
  layout: Layout,
): Promise<Test> {
  const compile = (part: Filter): Promise<Test> => compileFilter(fleet, part, hosts, layout);
  switch (filter.kind) {
    case 'not': {
      const test = await compile(filter.part);
      return (host) => !test(host);
    }
    case 'pattern': {
      const names = hosts.map(({ host }) => host);
      const known = new Set(names);
      const groups = new Map([...layout.groups, ['all', names]]);
      const matched = new Set(
        matchPattern(filter.pattern, { hosts: names, groups, has: (name) => known.has(name), unmatched: () => [] }),
      );
      return ({ host }) => matched.has(host);
    }
    case 'compare': {
      if (!filter.field.startsWith('facts.')) return ownField(filter);
      const values = await factOfEachHost(fleet, filter.field.slice('facts.'.length));
      return compare(({ host }) => values.get(host), filter);
    }
    default: {
      const tests: Test[] = [];
      for (const part of filter.parts) tests.push(await compile(part));
      return (host) => tests[filter.kind === 'and' ? 'every' : 'some']((test) => test(host));
    }
  }
}
