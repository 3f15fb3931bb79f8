import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

import { TowlineError } from '#shared/source/error.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { render } from './templar.ts';

// What ansible-core 2.20.3's template module made of each template. The templates are model-written.
const text = readFileSync(new URL('templates.json', import.meta.url), 'utf8');
const variables = loadYaml(text, { file: 'templates.json', trusted: true }).map((entry) => entry.get('vars'));
const cases = JSON.parse(text).map((entry, index) => ({ ...entry, vars: variables[index] }));

test.each(cases)('$name', ({ template, vars, files, expected, error }) => {
  const run = () => render(template, vars, files);
  if (error) expect(run).toThrow(TowlineError);
  else expect(run()).toBe(expected);
});
