import { readLiteral } from '../python/literal.ts';
import { didYouMean } from '../text/nearest.ts';
import { JinjaSyntaxError } from './source.ts';

/** How a text is to be read. */
export interface Syntax {
  readonly blockStart: string;
  readonly blockEnd: string;
  readonly variableStart: string;
  readonly variableEnd: string;
  readonly commentStart: string;
  readonly commentEnd: string;
  readonly lineStatement: string;
  readonly lineComment: string;
  readonly trimBlocks: boolean;
  readonly lstripBlocks: boolean;
  readonly keepTrailingNewline: boolean;
  readonly newline: string;
  /** In a YAML string, Ansible takes backslashes between `{{` and `}}` as they stand. */
  readonly literalBackslashes: boolean;
  /** An included file takes its includer's syntax, and a header in it is plain text. */
  readonly readsHeader: boolean;
}

export const FILE_SYNTAX: Syntax = {
  blockStart: '{%',
  blockEnd: '%}',
  variableStart: '{{',
  variableEnd: '}}',
  commentStart: '{#',
  commentEnd: '#}',
  lineStatement: '',
  lineComment: '',
  trimBlocks: true,
  lstripBlocks: false,
  keepTrailingNewline: false,
  newline: '\n',
  literalBackslashes: false,
  readsHeader: true,
};

export const VALUE_SYNTAX: Syntax = { ...FILE_SYNTAX, literalBackslashes: true };

/** The same text for syntaxes that read alike. */
export function keyOf(syntax: Syntax): string {
  return Object.values(syntax).join('\0');
}

export const HEADER = '#jinja2:';

export const HEADER_KEYS: ReadonlyMap<string, keyof Syntax> = new Map([
  ['block_start_string', 'blockStart'],
  ['block_end_string', 'blockEnd'],
  ['variable_start_string', 'variableStart'],
  ['variable_end_string', 'variableEnd'],
  ['comment_start_string', 'commentStart'],
  ['comment_end_string', 'commentEnd'],
  ['line_statement_prefix', 'lineStatement'],
  ['line_comment_prefix', 'lineComment'],
  ['trim_blocks', 'trimBlocks'],
  ['lstrip_blocks', 'lstripBlocks'],
  ['keep_trailing_newline', 'keepTrailingNewline'],
  ['newline_sequence', 'newline'],
]);

/** Applies a `#jinja2:` first line, if there is one, and says where the template proper starts. */
export function readHeader(text: string, given: Syntax): { syntax: Syntax; start: number } {
  const end = given.readsHeader && text.startsWith(HEADER) ? text.indexOf('\n') : undefined;
  if (end === undefined && given === VALUE_SYNTAX) return { syntax: given, start: 0 };
  const syntax = { ...given };
  const fail = (message: string, hint?: string): never => {
    throw new JinjaSyntaxError(message, { start: 0, end: end ?? 0 }, hint);
  };
  if (end === -1) fail(`a ${HEADER} header must end with a line break`);
  for (const pair of end === undefined ? [] : text.slice(HEADER.length, end).split(',')) {
    const [, name = '', source = ''] =
      /^([^:]*):(.*)$/.exec(pair) ?? fail(`expected key: value in the ${HEADER} header`);
    const key = name.trim();
    const field = HEADER_KEYS.get(key) ?? fail(`${HEADER} has no option '${key}'`, didYouMean(key, HEADER_KEYS.keys()));
    const literal = readLiteral(source.trim());
    const value = literal === null && field.startsWith('line') ? '' : literal;
    if (typeof value !== typeof given[field]) {
      fail(`${key} must be ${typeof given[field] === 'string' ? 'a quoted string' : 'True or False, without quotes'}`);
    }
    Object.assign(syntax, { [field]: value });
  }
  const starts = new Set([syntax.blockStart, syntax.variableStart, syntax.commentStart]);
  if (starts.size < 3) fail('blocks, variables and comments must each start differently');
  if ([...starts, syntax.blockEnd, syntax.variableEnd, syntax.commentEnd].includes('')) fail('a delimiter is empty');
  if (!['\n', '\r\n', '\r'].includes(syntax.newline)) fail('newline_sequence must be \\n, \\r\\n or \\r');
  return { syntax, start: (end ?? -1) + 1 };
}
