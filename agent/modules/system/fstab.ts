import { asBytes } from '../../module/lines.ts';

/** The six fields of fstab(5). */
export interface Entry {
  readonly src: string;
  readonly name: string;
  readonly fstype: string;
  readonly opts: string;
  readonly dump: string;
  readonly passno: string;
}

/** A swap area has no mount point, so its device tells it from the others. */
interface Place {
  readonly name: string;
  readonly src?: string | undefined;
}

function escapeField(field: string): string {
  return asBytes(field).replace(/[\\ \t\n&]/g, (mark) => `\\${mark.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

function fieldsAt(line: string, { name, src }: Place): string[] | undefined {
  const fields = line.replace(/(^|[ \t])#.*/s, '').match(/[^ \t\r\n]+/g) ?? [];
  if (fields.length < 4 || fields.length > 6 || fields[1] !== escapeField(name)) return undefined;
  const otherSwap =
    src !== undefined && /^(none|swap)$/.test(name) && fields[2] === 'swap' && fields[0] !== escapeField(src);
  return otherSwap ? undefined : fields;
}

/** Lines that already say the same stay as they are written. */
export function withEntry(lines: readonly string[], entry: Entry): string[] {
  const wanted = [entry.src, entry.name, entry.fstype, entry.opts, entry.dump, entry.passno].map(escapeField).join(' ');
  if (!lines.some((line) => fieldsAt(line, entry))) return [...lines, `${wanted}\n`];
  return lines.map((line) => ((fieldsAt(line, entry)?.join(' ') ?? wanted) === wanted ? line : `${wanted}\n`));
}

export function withoutEntry(lines: readonly string[], place: Place): string[] {
  return lines.filter((line) => !fieldsAt(line, place));
}
