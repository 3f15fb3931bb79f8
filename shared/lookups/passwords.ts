import { resolve } from 'node:path';
import { hashPassword, randomSalt } from '../python/crypt.ts';
import { expandUser } from '../python/paths.ts';
import { Random } from '../python/random.ts';
import { str } from '../python/repr.ts';
import { strip } from '../python/strings.ts';
import { TowlineError } from '../source/error.ts';
import type { Lookup, Registry } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import { eachTerm, lookup, Options, splitTerm } from './options.ts';
import { playbookFolder } from './search.ts';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
const WHITESPACE = ' \t\n\r\v\f';

/** The constants of Python's `string` module. Any other name stands for its own characters. */
const ALPHABETS: ReadonlyMap<string, string> = new Map([
  ['ascii_letters', LOWER + UPPER],
  ['ascii_lowercase', LOWER],
  ['ascii_uppercase', UPPER],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}abcdefABCDEF`],
  ['octdigits', DIGITS.slice(0, 8)],
  ['punctuation', PUNCTUATION],
  ['whitespace', WHITESPACE],
  ['printable', DIGITS + LOWER + UPPER + PUNCTUATION + WHITESPACE],
]);

function generate(options: Options): string {
  const chars = options.value('chars') ?? ['ascii_letters', 'digits', '.,:-_'];
  // In a text, two commas stand for a comma.
  const names = Array.isArray(chars)
    ? chars.map(str)
    : [str(chars).includes(',,') ? ',' : '', ...str(chars).split(',')];
  const alphabet = names
    .map((name) => ALPHABETS.get(name) ?? name)
    .join('')
    .replace(/["']/g, '');
  return new Random(options.text('seed')).text(alphabet, options.integer('length') ?? 20);
}

/** A password file holds `PASSWORD`, and once it has been hashed, ` salt=SALT` and perhaps ` ident=2b`. */
function parseStored(content: string): { password: string; salt: string | undefined; ident: string | undefined } {
  const line = strip(content, null, 'right');
  const [, password = line, salt, ident] = /^(.*) salt=(.*?)(?: ident=(.*))?$/s.exec(line) ?? [];
  return { password, salt, ident };
}

function completed(stored: string | undefined, options: Options): string {
  const scheme = options.text('encrypt');
  const { password, salt, ident } = parseStored(stored ?? '');
  if (scheme && ident && ident !== (options.text('ident') ?? ident)) {
    throw new TowlineError(`this password was stored with the ident ${ident}`);
  }
  if (stored !== undefined && (!scheme || salt)) return stored;
  const version = scheme === 'bcrypt' ? ` ident=${options.text('ident') ?? '2b'}` : '';
  return `${stored === undefined ? generate(options) : password}${scheme ? ` salt=${randomSalt(scheme)}${version}` : ''}\n`;
}

function password(term: string, given: Options, { setting }: Templar): string[] {
  const [path = term, written] = term.includes(' ') ? splitTerm(term) : [term, []];
  if (!term.startsWith(path)) throw new TowlineError("a password's path must come before its options");
  // As in Ansible, options in the term replace all keywords.
  const options = (written.length > 0 ? new Options(new Map()) : given).with(written, [
    'length',
    'encrypt',
    'chars',
    'ident',
    'seed',
  ]);
  const update = (stored: string | undefined): string => completed(stored, options);
  const file = resolve(
    playbookFolder(setting),
    expandUser(path, (user) => setting.outside.home(user)),
  );
  const { password, salt, ident } = parseStored(
    file === '/dev/null' ? update(undefined) : setting.outside.passwordFile(file, update),
  );
  const scheme = options.text('encrypt');
  const result = scheme ? hashPassword(password, scheme, { salt, ident: ident ?? options.text('ident') }) : password;
  setting.onSecret(result);
  return [result];
}

function randomString(options: Options): string {
  const similar = options.flag('ignore_similar_chars') ? (options.text('similar_chars') ?? 'il1LoO0') : '';
  const [upper = '', lower = '', numbers = '', usual = ''] = [UPPER, LOWER, DIGITS, PUNCTUATION].map((alphabet) =>
    [...alphabet].filter((character) => !similar.includes(character)).join(''),
  );
  const special = options.text('override_special') || usual;
  const seed = options.text('seed') ?? null;
  const random = new Random(seed);
  const only = options.text('override_all');
  const least = Object.entries({ numeric: numbers, lower, upper, special })
    .map(([kind, alphabet]) => random.text(alphabet, only ? 0 : (options.integer(`min_${kind}`) ?? 0)))
    .join('');
  const allowed = Object.entries({ upper, lower, numbers, special }).filter(([kind]) => options.flag(kind, true));
  const rest = random.text(
    only || allowed.map(([, alphabet]) => alphabet).join(''),
    (options.integer('length') ?? 8) - least.length,
  );
  const text = seed === null ? random.shuffled([...least, ...rest]).join('') : least + rest;
  return options.flag('base64') ? Buffer.from(text).toString('base64') : text;
}

export const PASSWORD_LOOKUPS: Registry<Lookup> = {
  password: eachTerm(password),
  'community.general.random_string': lookup((_terms, options) => [randomString(options)]),
};
