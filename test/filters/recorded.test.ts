import { describe, expect, test } from 'vitest';
import { TowlineError } from '#shared/source/error.ts';
import { asTemplate, ENVIRONMENT, FAILS, PROJECT, readCases } from './recording.ts';
import { evaluatorIn } from './setting.ts';

Object.assign(process.env, ENVIRONMENT);
const { evaluate } = evaluatorIn(PROJECT, { variablesFile: 'variables.yml' });

describe.each(readCases())('$name', ({ cases }) => {
  for (const { expression, expected } of cases) {
    test(expression, () => {
      if (expected === FAILS) expect(() => evaluate(asTemplate(expression))).toThrow(TowlineError);
      else expect(evaluate(asTemplate(expression))).toBe(expected);
    });
  }
});
