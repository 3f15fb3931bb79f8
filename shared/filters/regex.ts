import { compileRegex, escapeRegex, type Match, type Regex } from '../python/regex.ts';
import { str } from '../python/repr.ts';
import { expectIndex, expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Value } from '../values/value.ts';
import { choose } from './arguments.ts';

export function regexOf(pattern: Value = '', ignoreCase: Value = false, multiline: Value = false): Regex {
  const flags = { ignoreCase: truthy(ignoreCase), multiline: truthy(multiline) };
  return compileRegex(expectString(pattern, 'the regular expression'), flags);
}

function groupNamed(reference: Value): string | number {
  const [, name, number] = /^\\(?:g<(\S+)>|(\d+))/.exec(str(reference)) ?? [];
  if (name === undefined && number === undefined) {
    throw new TowlineError(`'${str(reference)}' names no group`, { hint: "Write '\\1' or '\\g<name>'." });
  }
  return name ?? Number(number);
}

const ESCAPES: Readonly<Record<string, (text: string) => string>> = {
  python: escapeRegex,
  posix_basic: (text) => text.replace(/[\][.^$*\\]/g, '\\$&'),
};

export const REGEX_FILTERS: Registry<Plugin> = {
  regex_replace: plugin(
    ['pattern?', 'replacement?', 'ignorecase?', 'multiline?', 'count?', 'mandatory_count?'],
    (input, pattern, replacement = '', ignoreCase, multiline, most = 0n, required = 0n) => {
      const regex = regexOf(pattern, ignoreCase, multiline);
      const { text, count } = regex.sub(
        expectString(replacement, 'the replacement'),
        str(input),
        expectIndex(most, 'count'),
      );
      if (truthy(required) && count !== expectIndex(required, 'mandatory_count')) {
        throw new TowlineError(`'${str(pattern)}' should match ${str(required)} times, but matches ${count} times`);
      }
      return text;
    },
  ),

  regex_search: callPlugin(['regex', '*', '**'], ({ rest, keywords }, input, pattern) => {
    const groups = rest.map(groupNamed);
    const match = regexOf(pattern, keywords.get('ignorecase'), keywords.get('multiline')).search(str(input));
    if (!match) return null;
    return groups.length > 0 ? groups.map((group) => match.group(group)) : match.group();
  }),

  regex_findall: plugin(['regex', 'multiline?', 'ignorecase?'], (input, pattern, multiline, ignoreCase) =>
    regexOf(pattern, ignoreCase, multiline).findAll(str(input)),
  ),

  regex_escape: plugin(['re_type?'], (text, type = 'python') => choose(ESCAPES, type, 're_type')(str(text))),
};

const MATCH_TYPES: Readonly<Record<string, (regex: Regex, text: string) => Match | undefined>> = {
  search: (regex, text) => regex.search(text),
  match: (regex, text) => regex.match(text),
  fullmatch: (regex, text) => regex.fullMatch(text),
};

function regexTest(usual: string, ...more: string[]): Plugin {
  return plugin(
    ['pattern?', 'ignorecase?', 'multiline?', ...more],
    (input, pattern, ignoreCase, multiline, type = usual) =>
      choose(MATCH_TYPES, type, 'match_type')(regexOf(pattern, ignoreCase, multiline), str(input)) !== undefined,
  );
}

export const REGEX_TESTS: Registry<Plugin> = {
  match: regexTest('match'),
  search: regexTest('search'),
  regex: regexTest('search', 'match_type?'),
};
