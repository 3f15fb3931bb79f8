import { choose } from '../filters/arguments.ts';
import { regexOf } from '../filters/regex.ts';
import { interpolate, parseIni, sectionValues } from '../python/configparser.ts';
import { readCsv } from '../python/csv.ts';
import { TowlineError } from '../source/error.ts';
import type { Lookup, Registry } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import type { Value } from '../values/value.ts';
import { readFile } from './files.ts';
import { eachTerm, type Options, splitTerm } from './options.ts';

const INI_OPTIONS =
  'type section file re encoding default case_sensitive allow_no_value allow_none interpolation'.split(' ');

/** Here a value needs no quotes: it runs up to the next option. */
function splitIniTerm(term: string): [key: string, options: [string, string][]] {
  const phrases = term.trim().split(/\s+(?=\w+=)/);
  const key = /^\w+=/.test(term) ? undefined : phrases.shift();
  if (key === undefined) throw new TowlineError(`'${term}' does not start with the key to look up`);
  return [key, phrases.map((phrase) => [phrase.slice(0, phrase.indexOf('=')), phrase.slice(phrase.indexOf('=') + 1)])];
}

function ini(term: string, given: Options, { setting }: Templar): Value[] {
  const [key, written] = splitIniTerm(term);
  const options = given.with(written, INI_OPTIONS);
  const { path, text } = readFile(setting, options.text('file') ?? 'ansible.ini', options.text('encoding'));
  const isProperties = choose({ ini: false, properties: true }, options.text('type') ?? 'ini', 'the type');
  const section = isProperties ? 'properties' : (options.text('section') ?? 'global');
  const keepCase = options.flag('case_sensitive');
  const allowNoValue = options.flag('allow_no_value') || options.flag('allow_none');
  const sections = parseIni(text, path, { keepCase, allowNoValue, ...(isProperties && { firstSection: section }) });
  if (!sections.has(section) && section !== 'DEFAULT') throw new TowlineError(`${path} has no section [${section}]`);

  const values = sectionValues(sections, section);
  const read = (name: string): string | null | undefined => values.get(keepCase ? name : name.toLowerCase());
  const keys = options.flag('re') ? [...values.keys()].filter((name) => regexOf(key).match(name)) : [key];
  return keys.flatMap((name) => {
    const value = read(name);
    if (value === undefined) return options.value('default') ?? '';
    return value === null ? [] : options.flag('interpolation', true) ? interpolate(value, read) : value;
  });
}

function csvfile(term: string, given: Options, { setting }: Templar): Value[] {
  const [key, written] = splitTerm(term);
  if (key === undefined) throw new TowlineError(`'${term}' has no key to look up`);
  const options = given.with(written, ['col', 'keycol', 'default', 'delimiter', 'file', 'encoding']);
  const { path, text } = readFile(setting, options.text('file') ?? 'ansible.csv', options.text('encoding'));
  const rows = readCsv(text, (options.text('delimiter') ?? 'TAB').replace(/^TAB$/, '\t'));
  const row = rows.find((cells) => cells.at(options.integer('keycol') ?? 0) === key);
  if (!row) return [options.value('default') ?? []].flat();
  const cell = row.at(options.integer('col') ?? 1);
  if (cell === undefined) throw new TowlineError(`the row '${key}' of ${path} has only ${row.length} columns`);
  return [cell];
}

export const TABLE_LOOKUPS: Registry<Lookup> = {
  ini: eachTerm(ini),
  csvfile: {
    run(terms, ...rest) {
      if (terms.length === 0) throw new TowlineError('csvfile needs a key to look up');
      return eachTerm(csvfile).run(terms, ...rest);
    },
  },
};
