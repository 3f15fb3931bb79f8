import { isAbsolute, relative } from 'node:path';
import type { TowlineError } from './error.ts';
import type { Position } from './position.ts';

/** How files are shown to the reader of an error. */
export interface Sources {
  /** Paths under this folder are shown relative to it. */
  readonly root: string;
  /** A line of a file, or nothing if it cannot or must not be shown. */
  line?(file: string, line: number): string | undefined;
}

export function shortPath(file: string, root: string): string {
  const short = isAbsolute(file) ? relative(root, file) : file;
  return short.startsWith('..') ? file : short;
}

export function describePosition(at: Position, root: string): string {
  return `${shortPath(at.file, root)}:${at.line}`;
}

export function withPlace(message: string, at: Position | undefined, root: string): string {
  return at ? `${describePosition(at, root)}: ${message}` : message;
}

const EXCERPT_WIDTH = 160;

function excerpt(at: Position, text: string): string[] {
  const from = Math.max(0, at.column - 1 - EXCERPT_WIDTH / 2);
  const shown = text.slice(from, from + EXCERPT_WIDTH).replaceAll('\t', ' ');
  const gutter = `  ${at.line} | `;
  const marks = '^'.repeat(Math.min(at.length ?? 1, EXCERPT_WIDTH));
  return [gutter + shown, ' '.repeat(gutter.length + at.column - 1 - from) + marks];
}

/** Where, what, the line itself, and what to do. */
export function explainError({ at, message, hint }: TowlineError, sources: Sources): string {
  const text = at && sources.line?.(at.file, at.line);
  return [
    at ? `${describePosition(at, sources.root)}:${at.column}: ${message}` : message,
    ...(at && text ? excerpt(at, text) : []),
    ...(hint ? [`  ${hint}`] : []),
  ].join('\n');
}
