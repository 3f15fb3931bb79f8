import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { remembered } from '../text/remembered.ts';
import { ExpressionParser } from './expression-parser.ts';
import { Lexer } from './lexer.ts';
import { JinjaSyntaxError, positionIn, withUnixNewlines } from './source.ts';
import { FILE_SYNTAX, keyOf, readHeader, type Syntax, VALUE_SYNTAX } from './syntax.ts';
import { TemplateParser } from './template-parser.ts';
import type { Body, Expression, NodeOf } from './tree.ts';

export interface Parsed<Tree> {
  /** What the tree's offsets count in: the source, with Unix newlines. */
  readonly text: string;
  readonly tree: Tree;
  /** With any `#jinja2:` header applied. */
  readonly syntax: Syntax;
  /** Whether evaluating it may change a list or dict. */
  readonly mutates: boolean;
}

export interface ParsedTemplate extends Parsed<Body> {
  readonly blocks: readonly NodeOf<'block'>[];
}

/** A template that is too deep for JavaScript's stack ends as any other fault of the user's does. */
export function userError(error: unknown): unknown {
  if (!(error instanceof RangeError)) return error;
  return new TowlineError(`this template is too large or too deeply nested (${error.message.toLowerCase()})`);
}

function parse<T>(source: string, at: Position | undefined, read: (text: string) => T): T {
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

const values = new Map<string, ParsedTemplate>();
const files = new Map<string, ParsedTemplate>();
const expressions = new Map<string, Parsed<Expression>>();

/** Parses a YAML string, or with another syntax a file. `at` is only for the position of a fault. */
export function parseTemplate(source: string, at?: Position, given: Syntax = VALUE_SYNTAX): ParsedTemplate {
  const isValue = given === VALUE_SYNTAX;
  return remembered(isValue ? values : files, isValue ? source : keyOf(given) + source, () =>
    parse(source, at, (text) => {
      const { syntax, start } = readHeader(text, given);
      const body = !syntax.keepTrailingNewline && text.endsWith('\n') ? text.slice(0, -1) : text;
      const parser = new TemplateParser(new Lexer(body, start, syntax));
      const tree = parser.template();
      return { text, syntax, tree, blocks: parser.blocks, mutates: parser.mutates };
    }),
  );
}

/** Parses a bare expression, as `when` takes. */
export function parseExpression(source: string, at?: Position): Parsed<Expression> {
  return remembered(expressions, source, () =>
    parse(source, at, (text) => {
      const lexer = new Lexer(text, 0, FILE_SYNTAX);
      const parser = new ExpressionParser(lexer, lexer.expression());
      const tree = parser.bareExpression();
      return { text, syntax: FILE_SYNTAX, tree, mutates: parser.mutates };
    }),
  );
}
