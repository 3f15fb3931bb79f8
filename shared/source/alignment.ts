import type { Position } from './position.ts';

const WRITTEN = /\\(?:x..|u....|U........|\S)|''|\S/y;

/** Beyond quotes and escapes, a YAML string's value differs from how it is written only in white space. */
function follow(file: string, from: number, value: string, offset: number): number | undefined {
  const quote = file[from - 1];
  const space = quote === '"' ? /(?:\s|\\[\snrt])*/y : /\s*/y;
  let index = from;
  let found: number | undefined;
  for (const { 0: character, index: at } of value.matchAll(/\S/g)) {
    space.lastIndex = index;
    index += space.exec(file)?.[0].length ?? 0;
    if (at >= offset) found ??= index;
    WRITTEN.lastIndex = index;
    const written = WRITTEN.exec(file)?.[0] ?? '';
    const isEscape = written.length > 1 && (written[0] === '\\' ? quote === '"' : quote === "'");
    if (!isEscape && written[0] !== character) return undefined;
    index += isEscape ? written.length : 1;
  }
  return found ?? index;
}

/**
 * Where an offset of a YAML string's value is in its file, however the string is folded, quoted or escaped.
 * The value starts on the line of `origin` or the next. Nothing if the file does not hold it there.
 */
export function align(file: string, origin: Position, value: string, offset: number): Position | undefined {
  let from = 0;
  for (let line = 1; line < origin.line; line++) from = file.indexOf('\n', from) + 1;
  from += origin.column - 1;
  const reach = /^.{0,200}\r?\n?\s{0,200}["']?/.exec(file.slice(from, from + 500))?.[0].length ?? 0;
  for (let start = from; start <= from + reach; start++) {
    const index = follow(file, start, value, offset);
    if (index === undefined) continue;
    const before = file.slice(0, index);
    return { file: origin.file, line: before.split('\n').length, column: index - before.lastIndexOf('\n') };
  }
  return undefined;
}
