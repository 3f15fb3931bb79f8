import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const CASES = join(import.meta.dirname, 'cases');
export const PROJECT = join(import.meta.dirname, 'project');
/** What both engines run with. */
export const ENVIRONMENT = { RECORDED: 'value', TZ: 'Europe/Lisbon' };
export const FAILS = 'fails';

/** Each file holds expressions, one a line. The indented line after each is the Python repr of its value, or "fails". */
export function readCases(names = readdirSync(CASES)) {
  return names.map((name) => ({
    name,
    cases: [...readFileSync(join(CASES, name), 'utf8').matchAll(/^(\S.*)\n(?: {2}(.*)\n)?/gm)].map(
      ([, expression, expected]) => ({ expression, expected }),
    ),
  }));
}

export const asTemplate = (expression) => `{{ ([${expression}] | string)[1:-1] }}`;
