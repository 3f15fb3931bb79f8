import { join } from 'node:path';
import { escapeRegex } from '#shared/python/regex.ts';
import { repr } from '#shared/python/repr.ts';
import { quote } from '#shared/python/shlex.ts';
import { conceal, textsIn } from '#shared/text/conceal.ts';
import { longJson } from '#shared/text/long-json.ts';
import { isDict, type Raw, Secret } from '#shared/values/value.ts';
import { decodeTrusted } from '#shared/wire/codec.ts';
import type { Content } from '#shared/wire/content.ts';
import { readWhole } from '../host/whole-file.ts';

/** From this length on, a secret is not found by chance inside another word. */
const DISTINCT = 8;
/** Shorter ones, such as `yes` and `80`, stand in any output, and hiding them there would tell what they are. */
const SHORTEST = 4;
/** Keys, certificates and files of passwords are smaller. */
const LARGEST_FILE = 64 * 1024;

const MARKUP: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function secretTexts(raw: Raw): string[] {
  if (raw instanceof Secret) return textsIn(raw.open());
  return isDict(raw) || Array.isArray(raw) ? [...raw.values()].flatMap(secretTexts) : [];
}

function sentValues({ layers, run, peers, secrets }: Content, root: string): string[] {
  const encoded = [...layers, ...run.extraVariables, ...peers].map(({ values }) => values);
  return [
    ...[...encoded, ...Object.values(secrets.variableFiles)].flatMap((each) => secretTexts(decodeTrusted(each, root))),
    ...Object.values(secrets.inline),
    ...Object.values(secrets.env).flatMap((value) => value ?? []),
    ...Object.values(secrets.passwords).map((stored) => stored.replace(/ (salt|ident)=.*/s, '')),
  ].map((value) => value.trim());
}

function sentFiles({ tree }: Content, root: string): string[] {
  return tree.files
    .filter(({ secret, size }) => secret && size <= LARGEST_FILE)
    .map(({ path }) => readWhole(join(root, path)).toString());
}

/** A text as quoting, a URL, markup, hex and base64 spell it. Inside other data, base64 keeps only whole groups of three. */
function spellings(text: string): string[] {
  const bytes = Buffer.from(text);
  const groups = (skip: number): string =>
    bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString('base64');
  const inUrl = encodeURIComponent(bytes.toString());
  const strictly = inUrl.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [
    text,
    ...[longJson(text), repr(text), quote(` ${text}`).replace(' ', '')].map((quoted) => quoted.slice(1, -1)),
    ...[inUrl, strictly, strictly.replaceAll('%2F', '/'), strictly.replaceAll('%20', '+')],
    text.replace(/[&<>"]/g, (mark) => MARKUP[mark] ?? mark),
    bytes.toString('hex'),
    ...[bytes.toString('base64'), groups(0), groups(1), groups(2)],
  ];
}

/** Takes values, and the longer lines of values and files, out of a text. A short value or file counts only as a whole word. */
export function hiderOf(values: readonly string[], files: readonly string[]): (text: string) => string {
  const lines = [...values, ...files].flatMap((each) => each.split('\n').map((line) => line.trim()));
  const short = [...values, ...files.map((each) => each.trim())].filter(
    ({ length }) => length >= SHORTEST && length < DISTINCT,
  );
  const secrets = new Set([...lines.filter(({ length }) => length >= DISTINCT), ...short]);
  const spelt = [...new Set([...secrets].flatMap(spellings))].filter(({ length }) => length >= SHORTEST);
  const anywhere = spelt.filter(({ length }) => length >= DISTINCT);
  const words = spelt.filter(({ length }) => length < DISTINCT).sort((a, b) => b.length - a.length);
  const asWord = new RegExp(`(?<![A-Za-z0-9])(?:${words.map(escapeRegex).join('|')})(?![A-Za-z0-9])`, 'g');
  return (text) => {
    // The long ones go first, since a short one may be a word in one of them.
    const rest = conceal(
      text,
      anywhere.filter((each) => text.includes(each)),
    );
    return words.length > 0 ? rest.replace(asWord, '(secret)') : rest;
  };
}

/** For text from a task that names no secret and finds one on the host, as a failing `nginx -t` or a `slurp` does. */
export function secretHider(content: Content, root: string): (text: string) => string {
  let hide: ((text: string) => string) | undefined;
  return (text) => {
    hide ??= hiderOf(sentValues(content, root), sentFiles(content, root));
    return hide(text);
  };
}
