import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { remembered } from '../text/remembered.ts';
import { ExpressionParser } from './expression-parser.ts';
import { tokenizeExpression, tokenizeTemplate } from './lexer.ts';
import { JinjaSyntaxError, positionIn, withUnixNewlines } from './source.ts';
import { FILE_SYNTAX, readHeader, type Syntax, VALUE_SYNTAX } from './syntax.ts';
import { TemplateParser } from './template-parser.ts';
import type { Body, Expression } from './tree.ts';

export interface Parsed<Tree> {
  /** What the tree's offsets count in: the source, with Unix newlines. */
  readonly text: string;
  readonly tree: Tree;
  /** With any `#jinja2:` header applied. */
  readonly syntax: Syntax;
}

/** A template that is too deep for JavaScript's stack ends as any other fault of the user's does. */
export function userError(error: unknown): unknown {
  if (!(error instanceof RangeError)) return error;
  return new TowlineError(`this template is too large or too deeply nested (${error.message.toLowerCase()})`);
}

function parse<Tree>(source: string, at: Position | undefined, read: (text: string) => Parsed<Tree>): Parsed<Tree> {
  const text = withUnixNewlines(source);
  try {
    return read(text);
  } catch (thrown) {
    const error = userError(thrown);
    if (error instanceof TowlineError)
      error.at = error instanceof JinjaSyntaxError ? positionIn(text, error.span, at) : at;
    throw error;
  }
}

const values = new Map<string, Parsed<Body>>();
const files = new Map<string, Parsed<Body>>();
const expressions = new Map<string, Parsed<Expression>>();

/** Parses a YAML string, or with another syntax a file. `at` is only for the position of a fault. */
export function parseTemplate(source: string, at?: Position, given: Syntax = VALUE_SYNTAX): Parsed<Body> {
  const isValue = given === VALUE_SYNTAX;
  return remembered(isValue ? values : files, isValue ? source : JSON.stringify(given) + source, () =>
    parse(source, at, (text) => {
      const { syntax, start } = readHeader(text, given);
      return { text, syntax, tree: new TemplateParser(tokenizeTemplate(text, start, syntax)).template() };
    }),
  );
}

/** Parses a bare expression, as `when` takes. */
export function parseExpression(source: string, at?: Position): Parsed<Expression> {
  return remembered(expressions, source, () =>
    parse(source, at, (text) => {
      const tree = new ExpressionParser(tokenizeExpression(text, FILE_SYNTAX)).bareExpression();
      return { text, syntax: FILE_SYNTAX, tree };
    }),
  );
}
