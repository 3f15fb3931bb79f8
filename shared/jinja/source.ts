import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Span } from './tree.ts';

/** A fault that is known by its offsets. Trees are cached by text, so only their user knows the file. */
export class JinjaSyntaxError extends TowlineError {
  constructor(
    message: string,
    readonly span: Span,
    hint?: string,
  ) {
    super(message, { hint });
  }
}

export function withUnixNewlines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** Where a span of a text is, given where the text starts. Later lines are indented as the first is. */
export function positionIn(text: string, { start, end }: Span, origin: Position | undefined): Position | undefined {
  if (!origin) return undefined;
  let [line, lineStart, lineEnd] = [origin.line, 0, text.indexOf('\n')];
  for (; lineEnd >= 0 && lineEnd < start; lineEnd = text.indexOf('\n', lineStart)) {
    line++;
    lineStart = lineEnd + 1;
  }
  const length = Math.max(1, (lineEnd < 0 ? end : Math.min(end, lineEnd)) - start);
  return { file: origin.file, line, column: origin.column + start - lineStart, length };
}
