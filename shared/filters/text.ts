import { decodeText, encodeText } from '../python/codecs.ts';
import { toInt } from '../python/numbers.ts';
import { str } from '../python/repr.ts';
import { quote } from '../python/shlex.ts';
import { repeat, split, strip } from '../python/strings.ts';
import { expectIndex, expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Dict, Value } from '../values/value.ts';
import { choose, optional } from './arguments.ts';

const COMMENT_STYLES: Readonly<Record<string, readonly [beginning: string, decoration: string, end: string]>> = {
  plain: ['', '# ', ''],
  erlang: ['', '% ', ''],
  c: ['', '// ', ''],
  cblock: ['/*', ' * ', ' */'],
  xml: ['<!--', ' - ', '-->'],
};

function comment(text: string, style: Value, keywords: Dict): string {
  const usual = choose(COMMENT_STYLES, style, 'the style');
  const option = (name: string, otherwise: string): string =>
    keywords.has(name) ? str(keywords.get(name) ?? '') : otherwise;
  const count = (name: string): number => Number(toInt(keywords.get(name) ?? 1n));
  const decoration = option('decoration', usual[1]);
  const bare = strip(decoration, null, 'right');
  const [newline, prefix] = [option('newline', '\n'), option('prefix', bare)];
  const [beginning, end] = [option('beginning', usual[0]), option('end', usual[2])];
  return [
    beginning && beginning + newline,
    prefix && repeat(prefix === newline ? prefix : prefix + newline, count('prefix_count')),
    (decoration + text.split(newline).join(newline + decoration)).split(decoration + newline).join(bare + newline),
    repeat(newline + option('postfix', bare), count('postfix_count')),
    end && newline + end,
  ].join('');
}

function decodeBase64(text: string, urlSafe: boolean): Buffer {
  const marks = text.replace(urlSafe ? /[^\w+/=-]/g : /[^A-Za-z\d+/=]/g, '').replace(/^=+/, '');
  const digits = marks.includes('=') ? marks.indexOf('=') : marks.length;
  // Node takes text that is cut short, where Python does not.
  if (digits % 4 === 1 || marks.length < Math.ceil(digits / 4) * 4)
    throw new TowlineError('this is not whole Base64 text');
  return Buffer.from(marks, 'base64');
}

export const TEXT_FILTERS: Registry<Plugin> = {
  b64encode: plugin(['encoding?', 'urlsafe?'], (text, encoding = 'utf-8', urlSafe = false) => {
    const encoded = encodeText(str(text), str(encoding)).toString('base64');
    return truthy(urlSafe) ? encoded.replaceAll('+', '-').replaceAll('/', '_') : encoded;
  }),
  b64decode: plugin(['encoding?', 'urlsafe?'], (text, encoding = 'utf-8', urlSafe = false) =>
    decodeText(decodeBase64(str(text), truthy(urlSafe)), str(encoding)),
  ),

  comment: callPlugin(['style?', '**'], ({ keywords }, text, style = 'plain') =>
    comment(expectString(text, 'the text'), style, keywords),
  ),

  quote: plugin([], (text) => quote(text === null ? '' : str(text))),

  split: plugin(['sep?', 'maxsplit?'], (text, separator = null, most = -1n) =>
    split(
      expectString(text, 'the text'),
      optional(separator, 'the separator', expectString),
      expectIndex(most, 'maxsplit'),
    ),
  ),
};
