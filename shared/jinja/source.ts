import type { ProjectFiles } from '../project/files.ts';
import { align } from '../source/alignment.ts';
import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Span } from './tree.ts';

/** A fault that is known by its offsets. Trees are cached by text, so only their user knows the file. */
export class JinjaSyntaxError extends TowlineError {
  readonly span: Span;

  constructor(message: string, span: Span, hint?: string) {
    super(message, { hint });
    this.span = span;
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

/** As `positionIn`, but checked against the file, where a YAML string may be folded or escaped. */
export function exactPosition(
  files: ProjectFiles,
  text: string,
  span: Span,
  origin: Position | undefined,
): Position | undefined {
  const rough = positionIn(text, span, origin);
  if (!origin || !rough || (origin.line === 1 && origin.column === 1)) return rough;
  try {
    const file = files.kind(origin.file) === 'file' ? files.read(origin.file).toString() : '';
    return { ...rough, ...align(file, origin, text, span.start) };
  } catch (error) {
    // An agent is not sent every file that a template came from.
    if (error instanceof TowlineError) return rough;
    throw error;
  }
}
