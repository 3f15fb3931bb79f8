import { ParseError, TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';

export interface IniEntry {
  /** Null for a key without a value. */
  text: string | null;
  readonly at: Position;
}

type IniSection = Map<string, IniEntry>;

interface IniOptions {
  readonly keepCase?: boolean;
  readonly allowNoValue?: boolean;
  /** What starts a comment after white space in the middle of a line. */
  readonly inlineComment?: string;
  readonly delimiters?: readonly string[];
  /** For text that has no header at its start. */
  readonly firstSection?: string;
}

/** Reads an INI file as Python's configparser does. `[DEFAULT]` is given as a section like any other. */
export function parseIni(text: string, file: string, options: IniOptions = {}): Map<string, IniSection> {
  const { delimiters = ['=', ':'], inlineComment } = options;
  const sections = new Map<string, IniSection>();
  let section: IniSection | undefined;
  if (options.firstSection) section = sections.set(options.firstSection, new Map()).get(options.firstSection);
  let last: IniEntry | undefined;
  let breaks = '';
  const comment = inlineComment && new RegExp(`\\s${inlineComment}.*`, 's');
  for (const [index, written] of text
    .replace(/^\ufeff/, '')
    .split(/\r\n?|\n/)
    .entries()) {
    const line = (comment ? written.replace(comment, '') : written).trim();
    if (written.trim() === '') breaks += '\n';
    if (/^(?:$|[#;])/.test(line)) continue;
    const at = { file, line: index + 1, column: written.search(/\S/) + 1 };
    const header = /^\[(.+)\]/.exec(line)?.[1];
    if (last && last.text !== null && at.column > last.at.column) last.text += `${breaks}\n${line}`;
    else if (header) {
      if (sections.has(header) && header !== 'DEFAULT')
        throw new ParseError(`the section [${header}] is here twice`, { at });
      section = sections.get(header) ?? new Map();
      sections.set(header, section);
      last = undefined;
    } else {
      if (!section)
        throw new ParseError('this line is in no section', { at, hint: 'Put a header such as [defaults] above it.' });
      const [mark] = delimiters.filter((each) => line.includes(each)).sort((a, b) => line.indexOf(a) - line.indexOf(b));
      const name = line.slice(0, mark === undefined ? mark : line.indexOf(mark)).trim();
      if (!name || !(mark || options.allowNoValue)) throw new ParseError("this line is not 'key = value'", { at });
      const key = options.keepCase ? name : name.toLowerCase();
      if (section.has(key)) throw new ParseError(`'${key}' is set twice in this section`, { at });
      last = { text: mark ? line.slice(line.indexOf(mark) + mark.length).trim() : null, at };
      section.set(key, last);
    }
    breaks = '';
  }
  return sections;
}

/** A section's values, over those of `[DEFAULT]`. */
export function sectionValues(sections: ReadonlyMap<string, IniSection>, name: string): Map<string, string | null> {
  const entries = [...(sections.get('DEFAULT') ?? []), ...(sections.get(name) ?? [])];
  return new Map(entries.map(([key, { text }]) => [key, text]));
}

const MAX_INTERPOLATIONS = 10;

/** Fills in `%(key)s` and `%%`. */
export function interpolate(text: string, read: (key: string) => string | null | undefined, depth = 0): string {
  return text.replace(/%(?:(%)|\(([^)]+)\)s)?/g, (whole, percent?: string, key?: string) => {
    const value = percent ?? (key === undefined || depth >= MAX_INTERPOLATIONS ? undefined : read(key));
    if (typeof value !== 'string') {
      throw new TowlineError(`'${whole}' in this INI value cannot be filled in`, { hint: 'Pass interpolation=false.' });
    }
    return percent ?? interpolate(value, read, depth + 1);
  });
}
