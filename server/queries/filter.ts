import { TowlineError } from '#shared/source/error.ts';

type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=' | '~';

export interface Comparison {
  readonly kind: 'compare';
  readonly field: string;
  readonly operator: Operator;
  readonly value: string;
}

export type Filter =
  | Comparison
  | { readonly kind: 'pattern'; readonly pattern: string }
  | { readonly kind: 'not'; readonly part: Filter }
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Filter[] };

const MAX_LENGTH = 4000;
const MAX_TERMS = 50;
/** The time that a wildcard takes to fail grows as a power of their number. */
const MAX_WILDCARDS = 4;

const COMPARISON = /([\w.-]+)\s*(!=|<=|>=|==|[=<>~])\s*(?:"([^"]*)"|'([^']*)'|([^\s()"'=<>]+))?/y;
const WORD = /[()]|[^\s()]+/y;

type Token = Comparison | string;

function refuse(why: string): never {
  throw new TowlineError(`The filter cannot be read: ${why}`, {
    hint: "An example: 'group=web and facts.memtotal_mb<2048'.",
  });
}

function checkWildcards(text: string): string {
  if (text.split(/[,:]/).some((term) => term.split('*').length > MAX_WILDCARDS + 1))
    refuse(`'${text}' has more than ${MAX_WILDCARDS} wildcards`);
  return text;
}

function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let rest = text.trim(); rest;) {
    COMPARISON.lastIndex = WORD.lastIndex = 0;
    const [whole, field, operator, ...values] = COMPARISON.exec(rest) ?? (WORD.exec(rest) as RegExpExecArray);
    if (field === undefined) tokens.push(/^(and|or|not)$/i.test(whole) ? whole.toLowerCase() : whole);
    else {
      const value =
        values.find((part) => part !== undefined) ?? refuse(`a value is missing after '${field}${operator}'`);
      tokens.push({
        kind: 'compare',
        field,
        operator: (operator === '==' ? '=' : operator) as Operator,
        value: checkWildcards(value),
      });
    }
    rest = rest.slice(whole.length).trimStart();
  }
  return tokens;
}

/** `not` binds tightest, then `and`, then `or`. A bare word is an Ansible host pattern, and no text at all matches every host. */
export function parseFilter(text: string): Filter {
  if (text.length > MAX_LENGTH) refuse(`it is longer than ${MAX_LENGTH} characters`);
  const tokens = tokenize(text);
  let terms = 0;
  const skip = (word: string): boolean => tokens[0] === word && Boolean(tokens.shift());

  function term(): Filter {
    if (++terms > MAX_TERMS) refuse(`it has more than ${MAX_TERMS} terms`);
    if (skip('not')) return { kind: 'not', part: term() };
    if (skip('(')) {
      const inner = either();
      return skip(')') ? inner : refuse("a ')' is missing");
    }
    const token = tokens.shift() ?? refuse('it ends too soon');
    if (typeof token !== 'string') return token;
    if (/^(and|or|\))$|[=<>"']/.test(token)) refuse(`'${token}' is out of place`);
    if (token.includes('~')) refuse('a host pattern takes wildcards here, not regular expressions');
    // Ansible drops a stray bracket, so a cut-off 'web[9:' would select the whole group.
    if (/[[\]]/.test(token.replace(/\[[^[\]]*\]/g, ''))) refuse(`a square bracket in '${token}' has no partner`);
    return { kind: 'pattern', pattern: checkWildcards(token) };
  }
  function joined(kind: 'and' | 'or', part: () => Filter): Filter {
    const parts = [part()];
    while (skip(kind)) parts.push(part());
    return { kind, parts };
  }
  function either(): Filter {
    return joined('or', () => joined('and', term));
  }

  const filter: Filter = tokens.length > 0 ? either() : { kind: 'and', parts: [] };
  const [extra] = tokens;
  if (extra)
    refuse(
      extra === ')'
        ? "a '(' is missing"
        : `'and' or 'or' is missing before '${typeof extra === 'string' ? extra : extra.field}'`,
    );
  return filter;
}
