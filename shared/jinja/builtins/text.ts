import { percent } from '../../python/percent.ts';
import { prettyPrint } from '../../python/pprint.ts';
import { str } from '../../python/repr.ts';
import { length, slice } from '../../python/sequences.ts';
import { capitalize, center, join, repeat, replace, SPACE, splitLines, strip } from '../../python/strings.ts';
import { wrap } from '../../python/textwrap.ts';
import { expectIndex, expectString, truthy } from '../../python/types.ts';
import { TowlineError } from '../../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../../templating/plugin.ts';
import { tuple, type Value } from '../../values/value.ts';

const TITLE_WORD = new RegExp(`([^-${SPACE}({[<])([^-${SPACE}({[<]*)`, 'gu');

function onText(change: (text: string) => Value): Plugin {
  return plugin([], (value) => change(str(value)));
}

function indent(value: Value, width: Value = 4n, first: Value = false, blank: Value = false): string {
  const margin = typeof width === 'string' ? width : repeat(' ', expectIndex(width, 'the width'));
  const lines = splitLines(`${expectString(value, 'the input')}\n`);
  const indented = lines.map((line, index) =>
    (index === 0 ? truthy(first) : line !== '' || truthy(blank)) ? margin + line : line,
  );
  return join(indented, '\n');
}

function truncate(
  value: Value,
  most: Value = 255n,
  killWords: Value = false,
  end: Value = '...',
  leeway: Value = null,
): Value {
  const [limit, slack] = [expectIndex(most, 'the length'), expectIndex(leeway ?? 5n, 'the leeway')];
  if (limit < length(end) || slack < 0) throw new TowlineError('the length is too short for the ending');
  if (length(value) <= limit + slack) return value;
  const kept = slice(expectString(value, 'the input'), null, BigInt(limit - length(end)), null) as string;
  const cut = truthy(killWords) ? -1 : kept.lastIndexOf(' ');
  return (cut < 0 ? kept : kept.slice(0, cut)) + expectString(end, 'the ending');
}

function wordWrap(
  value: Value,
  width: Value = 79n,
  breaksWords: Value = true,
  joint: Value = null,
  atHyphens: Value = true,
): string {
  const newline = expectString(joint ?? '\n', 'wrapstring');
  return splitLines(expectString(value, 'the input'))
    .map((line) => wrap(line, expectIndex(width, 'the width'), truthy(breaksWords), truthy(atHyphens)).join(newline))
    .join(newline);
}

export const TEXT_FILTERS: Registry<Plugin> = {
  capitalize: onText(capitalize),
  center: plugin(['width?'], (value, width = 80n) => center(str(value), expectIndex(width, 'the width'))),
  format: callPlugin(['*', '**'], ({ rest, keywords }, value) => {
    if (rest.length > 0 && keywords.size > 0)
      throw new TowlineError('format takes arguments with or without names, not both');
    return percent(str(value), keywords.size > 0 ? keywords : tuple(rest));
  }),
  indent: plugin(['width?', 'first?', 'blank?'], indent),
  lower: onText((text) => text.toLowerCase()),
  pprint: plugin([], prettyPrint),
  replace: plugin(['old', 'new', 'count?'], (value, old, fresh, count) =>
    replace(str(value), str(old), str(fresh), expectIndex(count ?? -1n, 'the count')),
  ),
  string: plugin([], str),
  title: onText((text) =>
    text.replace(TITLE_WORD, (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase()),
  ),
  trim: plugin(['chars?'], (value, marks = null) =>
    strip(str(value), marks === null ? null : expectString(marks, 'chars')),
  ),
  truncate: plugin(['length?', 'killwords?', 'end?', 'leeway?'], truncate),
  upper: onText((text) => text.toUpperCase()),
  wordcount: onText((text) => BigInt(text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)),
  wordwrap: plugin(['width?', 'break_long_words?', 'wrapstring?', 'break_on_hyphens?'], wordWrap),
};
