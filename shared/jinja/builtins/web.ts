import { toJson } from '../../python/json.ts';
import { repr, str } from '../../python/repr.ts';
import { isIterable, iterate, length, pairs, slice, unpack } from '../../python/sequences.ts';
import { split } from '../../python/strings.ts';
import { expectDict, expectIndex, truthy } from '../../python/types.ts';
import { TowlineError, Unsupported } from '../../source/error.ts';
import { type Plugin, plugin, type Registry } from '../../templating/plugin.ts';
import type { Value } from '../../values/value.ts';
import { BLANK } from '../finalize.ts';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};
const NAMED: ReadonlyMap<string, string> = new Map(
  Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0' }),
);

function escapeHtml(value: Value): string {
  return str(value).replace(/[&<>"']/g, (mark) => ENTITIES[mark] as string);
}

function stripTags(value: Value): string {
  const unlessClosed = (tag: string, end: string): string => (end ? '' : tag);
  const bare = str(value)
    .replace(/<!--.*?(-->|$)/gs, unlessClosed)
    .replace(/<[^>]*(>?)/g, unlessClosed);
  const text = split(bare).join(' ');
  return text.replace(/&(?:#(\d{1,6})|#[xX]([\da-fA-F]{1,5})|(\w+));/g, (whole, decimal, hex, name) => {
    if (name === undefined) return String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16));
    const character = NAMED.get(name);
    if (character === undefined) throw new Unsupported(`Towline does not know the HTML entity ${whole}`);
    return character;
  });
}

function quoteUrl(value: Value): string {
  return encodeURIComponent(Buffer.from(str(value)).toString()).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

function urlEncode(value: Value): string {
  if (typeof value === 'string' || !isIterable(value)) return quoteUrl(value).replaceAll('%2F', '/');
  const fields = value instanceof Map ? pairs(value) : iterate(value);
  return fields.map((field) => unpack(field, 2).map(quoteUrl).join('=').replaceAll('%20', '+')).join('&');
}

function xmlAttributes(value: Value, leadingSpace: Value = true): string {
  const attributes = [...expectDict(value, 'the input')]
    .filter(([, member]) => member !== null && member !== BLANK)
    .map(([key, member]) => {
      if (typeof key !== 'string' || /[\t-\r />=]/.test(key))
        throw new TowlineError(`${repr(key)} cannot name an attribute`);
      return ` ${escapeHtml(key)}="${escapeHtml(member)}"`;
    });
  return attributes.join('').slice(truthy(leadingSpace) ? 0 : 1);
}

const WEB_HOST = /(?:https?:\/\/|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})/.source;
const BARE_HOST = /(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)/.source;
const ADDRESS = /https?:\/\/(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]{2,39}\])/.source;
const WEB_LINK = new RegExp(`^(?:${WEB_HOST}|${BARE_HOST}|${ADDRESS})(?::\\d{1,5})?(?:[/?#]\\S*)?$`, 'i');
const EMAIL = /^\S+@\w[\w.-]*\.\w+$/;

/** Splits off the punctuation around a word, but keeps closing brackets that the word itself opened. */
function withoutPunctuation(word: string): [head: string, middle: string, tail: string] {
  const [, head = '', rest = '', after = ''] = /^((?:\(|&lt;)*)(.*)(?<=((?:[).,]|&gt;)*))/s.exec(word) ?? [];
  let [middle, tail] = [rest.slice(0, rest.length - after.length), after];
  for (const [opener, closer] of [
    ['(', ')'],
    ['&lt;', '&gt;'],
  ] as const) {
    const opened = middle.split(opener).length - 1;
    for (let left = opened >= middle.split(closer).length ? opened : 0; left > 0 && tail.includes(closer); left--) {
      const end = tail.indexOf(closer) + closer.length;
      [middle, tail] = [middle + tail.slice(0, end), tail.slice(end)];
    }
  }
  return [head, middle, tail];
}

function urlize(
  value: Value,
  limit: Value = null,
  noFollow: Value = false,
  target: Value = null,
  rel: Value = null,
  schemes: Value = null,
): string {
  const relations = new Set([...split(str(rel ?? '')), 'noopener', ...(truthy(noFollow) ? ['nofollow'] : [])]);
  const attributes = ` rel="${escapeHtml([...relations].sort().join(' '))}"${truthy(target) ? ` target="${escapeHtml(target)}"` : ''}`;
  const link = (text: string): string => {
    if (WEB_LINK.test(text)) {
      const shown =
        limit !== null && length(text) > expectIndex(limit, 'the limit')
          ? `${slice(text, null, limit, null)}...`
          : text;
      return `<a href="${/^https?:\/\//.test(text) ? '' : 'https://'}${text}"${attributes}>${shown}</a>`;
    }
    const address = text.replace(/^mailto:/, '');
    if (EMAIL.test(address) && (address !== text || !/^www\.|^@|:/.test(text)))
      return `<a href="mailto:${address}">${address}</a>`;
    const isExtra = iterate(schemes ?? []).some((scheme) => text !== scheme && text.startsWith(str(scheme)));
    return isExtra ? `<a href="${text}"${attributes}>${text}</a>` : text;
  };
  return escapeHtml(value).replace(/\S+/g, (word) => {
    const [head, middle, tail] = withoutPunctuation(word);
    return head + link(middle) + tail;
  });
}

const ESCAPE = plugin([], escapeHtml);

export const WEB_FILTERS: Registry<Plugin> = {
  e: ESCAPE,
  escape: ESCAPE,
  forceescape: ESCAPE,
  safe: plugin([], str),
  striptags: plugin([], stripTags),
  tojson: plugin(['indent?'], (value, given = null) => {
    const indent = given === null ? undefined : typeof given === 'string' ? given : expectIndex(given, 'the indent');
    const json = toJson(value, { indent, sortKeys: 'by value', strict: true });
    return json.replace(/[<>&']/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  }),
  urlencode: plugin([], urlEncode),
  urlize: plugin(['trim_url_limit?', 'nofollow?', 'target?', 'rel?', 'extra_schemes?'], urlize),
  xmlattr: plugin(['autospace?'], xmlAttributes),
};
