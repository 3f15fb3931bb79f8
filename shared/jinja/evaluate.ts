import { placed } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { findIncluded, readTemplate } from '../templating/files.ts';
import type { Templar } from '../templating/templar.ts';
import { UndefinedError } from '../values/absence.ts';
import type { Template, Undefined, Value } from '../values/value.ts';
import { additionTo, type Container } from './addition.ts';
import { type Embedding, evaluate } from './expressions.ts';
import { runTemplate } from './inheritance.ts';
import { Missing } from './missing.ts';
import { mayMutate } from './mutation.ts';
import { Output } from './output.ts';
import { type Parsed, parseExpression, parseTemplate, userError } from './parse.ts';
import { deeper, type Loaded, Rendering, Scope } from './scope.ts';
import { exactPosition, JinjaSyntaxError, withUnixNewlines } from './source.ts';
import { FILE_SYNTAX, type Syntax } from './syntax.ts';
import type { Expression } from './tree.ts';

function loader(templar: Templar, syntax: Syntax, outermost: string | undefined): (name: string) => Loaded | undefined {
  let known: Map<string, Loaded> | undefined;
  return (name) => {
    known ??= new Map();
    const file = known.has(name) ? undefined : findIncluded(templar.setting, name, outermost);
    if (file !== undefined) {
      const at = { file, line: 1, column: 1 };
      const template = parseTemplate(readTemplate(templar.setting, file), at, {
        ...syntax,
        literalBackslashes: false,
        readsHeader: false,
      });
      known.set(name, { template, at });
    }
    return known.get(name);
  };
}

/** An Undefined whose use stops a template is that template's value, so `default` applies to a variable that holds it. */
function stopped(error: unknown, at: Position | undefined): Undefined {
  if (!(error instanceof UndefinedError)) throw placed(userError(error), at);
  const { value } = error;
  return value.at
    ? value
    : new Missing(
        value.reason,
        () => error.at ?? at,
        () => error.hint,
        value.name,
      );
}

function parsedExactly<T>(templar: Templar, source: string, at: Position | undefined, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (error instanceof JinjaSyntaxError) {
      error.at = exactPosition(templar.setting.project.files, withUnixNewlines(source), error.span, at);
    }
    throw error;
  }
}

function trailingNewlines(text: string): number {
  let count = 0;
  while (text[text.length - 1 - count] === '\n') count++;
  return count;
}

/** A template's value, which is lazy and may be Undefined. `outermost` is its path, if it is a file. */
export function evaluateTemplate(
  templar: Templar,
  source: string,
  at: Position | undefined,
  given: Syntax,
  outermost: string | undefined,
): Value {
  let value: Value;
  try {
    const template = parsedExactly(templar, source, at, () => parseTemplate(source, at, given));
    const { mutates, syntax } = template;
    const rendering = new Rendering(templar, mutates, templar.placeholder, loader(templar, syntax, outermost));
    const output = new Output(templar.placeholder);
    runTemplate({ template, at }, rendering, output, true);
    value = output.result();
  } catch (error) {
    return stopped(error, at);
  }
  if (typeof value !== 'string' || !source.endsWith('\n')) return value;
  // Jinja drops the last line break. Ansible then makes the text end in as many as the source does.
  return value + given.newline.repeat(Math.max(0, trailingNewlines(source) - trailingNewlines(value)));
}

function evaluateParsed(
  templar: Templar,
  { text, tree, mutates }: Omit<Parsed<Expression>, 'syntax'>,
  at: Position | undefined,
  embedding: Embedding,
): Value {
  try {
    const rendering = new Rendering(templar, mutates, templar.placeholder, loader(templar, FILE_SYNTAX, undefined));
    return deeper(() => evaluate(tree, new Scope({ rendering, text, at, seesVariables: true }), embedding));
  } catch (error) {
    return stopped(error, at);
  }
}

/** The value of one node of a tree, which is lazy and may be Undefined. */
export function evaluateNode(templar: Templar, tree: Expression): Value {
  return evaluateParsed(templar, { text: '', tree, mutates: mayMutate(tree) }, undefined, undefined);
}

/** A way to evaluate only what a template adds to the variable `name`, if it does nothing else. */
export function prepareAddition(
  { source, at }: Template,
  name: string,
  container: Container,
): ((templar: Templar) => Value) | undefined {
  const { text, tree: body, mutates } = parseTemplate(source, at);
  const [only] = body;
  const tree = only?.kind === 'output' && body.length === 1 && !mutates && additionTo(name, container, only.value);
  return tree ? (templar) => evaluateParsed(templar, { text, tree, mutates }, at, undefined) : undefined;
}

export function evaluateExpression(
  templar: Templar,
  source: string,
  at: Position | undefined,
  isConditional: boolean,
): Value {
  const parsed = parsedExactly(templar, source, at, () => parseExpression(source, at));
  return evaluateParsed(templar, parsed, at, isConditional ? 'conditional' : undefined);
}
