import { str } from '../python/repr.ts';
import { contains } from '../python/sequences.ts';
import { expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import { dict } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import { choose } from './arguments.ts';

/** After RFC 3986, appendix B. The `URL` class would tidy the parts, and refuses relative references. */
const REFERENCE = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

type Parts = Readonly<Record<'fragment' | 'netloc' | 'path' | 'query' | 'scheme', string>>;

function splitUrl(url: string): Parts {
  const bare = url.trimStart().replace(/[\t\r\n]/g, '');
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = REFERENCE.exec(bare) ?? [];
  return { fragment, netloc, path, query, scheme: scheme.toLowerCase() };
}

/** Python's `urlsplit`, with its properties. */
function urlParts(url: string): Record<string, Value> {
  const { fragment, netloc, path, query, scheme } = splitUrl(url);
  const at = netloc.lastIndexOf('@');
  const [, username = null, password = null] = (at >= 0 && /^([^:]*)(?::(.*))?$/s.exec(netloc.slice(0, at))) || [];
  const [, bracketed, plain, digits] = /^(?:\[([^\]]*)\][^:]*|([^:]*)):?(.*)$/s.exec(netloc.slice(at + 1)) ?? [];
  if (digits && !(/^\d+$/.test(digits) && Number(digits) < 65_536)) throw new TowlineError(`'${digits}' is not a port`);
  const hostname = (bracketed ?? plain)?.toLowerCase() || null;
  return { fragment, hostname, netloc, password, path, port: digits ? BigInt(digits) : null, query, scheme, username };
}

export const URL_FILTERS: Registry<Plugin> = {
  urlsplit: plugin(['query?'], (url, part = '') => {
    const parts = urlParts(expectString(url, 'the URL'));
    return truthy(part) ? choose(parts, part, 'the part') : dict(parts);
  }),
  urldecode: plugin([], (text) =>
    str(text)
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString()),
  ),
};

function uriTest(fits: (parts: Parts) => boolean): Plugin {
  return plugin(['schemes?'], (value, schemes = null) => {
    const parts = typeof value === 'string' ? splitUrl(value) : undefined;
    return parts !== undefined && (!truthy(schemes) || contains(schemes, parts.scheme)) && fits(parts);
  });
}

export const URL_TESTS: Registry<Plugin> = {
  uri: uriTest(() => true),
  url: uriTest(({ netloc, scheme }) => netloc !== '' || scheme === 'file'),
  urn: uriTest(({ scheme }) => scheme === 'urn'),
};
