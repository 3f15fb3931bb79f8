import { ParseError } from '../source/error.ts';
import type { Position } from '../source/position.ts';

export interface IniEntry {
  text: string;
  readonly at: Position;
}

/** Reads ansible.cfg as Python's configparser does, into entries by `section.key`. */
export function readConfigFile(text: string, file: string): Map<string, IniEntry> {
  const entries = new Map<string, IniEntry>();
  const sections = new Set<string>();
  let section: string | undefined;
  let last: IniEntry | undefined;
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.replace(/(^|\s);.*/s, '').trim();
    if (!line || line.startsWith('#')) continue;
    const at = { file, line: index + 1, column: written.search(/\S/) + 1 };
    const header = /^\[(.+)\]/.exec(line)?.[1];
    if (last && at.column > last.at.column) last.text = `${last.text}\n${line}`.trim();
    else if (header) {
      if (sections.has(header)) throw new ParseError(`the section [${header}] is here twice`, { at });
      sections.add(header);
      [section, last] = [header, undefined];
    } else {
      const parting = line.search(/[=:]/);
      if (!section) throw new ParseError('this line is in no section', { at, hint: 'Put [defaults] above it.' });
      if (parting < 1) throw new ParseError("this line is not 'key = value'", { at });
      const key = line.slice(0, parting).trim().toLowerCase();
      if (entries.has(`${section}.${key}`)) throw new ParseError(`'${key}' is set twice in [${section}]`, { at });
      last = { text: line.slice(parting + 1).trim(), at };
      entries.set(`${section}.${key}`, last);
    }
  }
  return entries;
}
