import { fail } from './module.ts';

const CLASSES: Readonly<Record<string, { readonly shift: number; readonly special: number; readonly mark: string }>> = {
  u: { shift: 6, special: 0o4000, mark: 's' },
  g: { shift: 3, special: 0o2000, mark: 's' },
  o: { shift: 0, special: 0o1000, mark: 't' },
};

const LETTERS: Readonly<Record<string, number>> = { r: 4, w: 2, x: 1 };

interface ModeBase {
  /** The permissions that it has now. */
  readonly mode: number;
  readonly directory: boolean;
  readonly umask: number;
}

function applyClause(clause: string, start: number, { directory, umask }: ModeBase): number {
  const [, who] = /^([ugoa]*)(?:[-+=][rwxXstugo]*)*$/.exec(clause) ?? [];
  if (who === undefined) fail(`mode must be in octal or symbolic form: '${clause}' is neither`);
  let mode = start;
  for (const [, operator, letters = ''] of clause.matchAll(/([-+=])(\w*)/g)) {
    for (const [name, { shift, special, mark }] of Object.entries(CLASSES)) {
      if (who !== '' && !who.includes('a') && !who.includes(name)) continue;
      let bits = 0;
      for (const letter of letters) {
        const copied = CLASSES[letter];
        if (copied) bits |= ((mode >> copied.shift) & 7) << shift;
        else if (letter === mark) bits |= special;
        else if (letter === 'X') bits |= directory || mode & 0o111 ? 1 << shift : 0;
        else bits |= ((LETTERS[letter] ?? 0) << shift) & (who === '' ? ~umask : ~0);
      }
      if (operator === '=') mode &= ~((7 << shift) | special);
      mode = operator === '-' ? mode & ~bits : mode | bits;
    }
  }
  return mode;
}

/** The permission bits that a `mode` argument comes to. */
export function resolveMode(wanted: number | string, base: ModeBase): number {
  if (typeof wanted === 'string' && !/^\s*(0o)?[0-7]+\s*$/.test(wanted)) {
    return wanted.split(',').reduce((mode, clause) => applyClause(clause, mode, base), base.mode & 0o7777);
  }
  const bits = typeof wanted === 'number' ? wanted : Number.parseInt(wanted.replace('0o', ''), 8);
  if (bits < 0 || bits > 0o7777) fail(`mode ${wanted} holds more than permissions: write it in quotes, as '0644'`);
  return bits;
}

export function octal(mode: number): string {
  return `0${(mode & 0o7777).toString(8).padStart(3, '0')}`;
}
