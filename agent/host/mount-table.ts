/** A line of /proc/self/mountinfo, as proc(5) describes it. */
export interface Mounted {
  readonly source: string;
  readonly point: string;
  readonly type: string;
  /** The folder of the file system that is mounted: not `/` for a bind mount of a part, or a subvolume. */
  readonly root: string;
}

/** The kernel's tables and fstab write white space and backslashes in octal. */
export function unescapeField(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
}

export function parseMountInfo(text: string): Mounted[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const fields = line.split(' ').map(unescapeField);
      const [type = '', source = ''] = fields.slice(fields.indexOf('-', 6) + 1);
      return { root: fields[3] ?? '', point: fields[4] ?? '', type, source };
    });
}
