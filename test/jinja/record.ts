// Compares generated templates with real Ansible: node test/jinja/record.ts FAMILY SEED COUNT FILE
// Ansible's outcomes are kept in FILE, and are recorded only if it is missing. ansible-playbook must be on the PATH.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generate, VARIABLES } from './generator.ts';

// The source loads some libraries late with `require`, which the bundle and vitest have and an ES module does not.
globalThis.require = createRequire(import.meta.url);
const { outcome } = await import('./outcome.ts');

const PLAYBOOK = `
- hosts: localhost
  gather_facts: false
  vars_files: [variables.yml]
  tasks:
    - template: {src: all.j2, dest: "{{ playbook_dir }}/outcomes"}
`;

const OUTCOME = `{% set result = lookup('template', index ~ '.j2', errors='ignore') %}{% set type = result | type_debug %}
{{- (result if type == 'str' else 'undefined' if type == 'UndefinedMarker' else 'error') | to_json }}`;

function record(templates) {
  const folder = mkdtempSync(join(tmpdir(), 'towline-jinja-'));
  const write = (name, text) => writeFileSync(join(folder, name), text);
  for (const [index, template] of templates.entries()) write(`${index}.j2`, template);
  write('all.j2', `{% for index in range(${templates.length}) %}${OUTCOME}\n{% endfor %}`);
  write('variables.yml', VARIABLES);
  write('play.yml', PLAYBOOK);
  execFileSync('ansible-playbook', ['play.yml'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const lines = readFileSync(join(folder, 'outcomes'), 'utf8').trimEnd().split('\n');
  rmSync(folder, { recursive: true });
  return lines.map((line, index) => JSON.stringify([templates[index], JSON.parse(line)]));
}

const [family, seed, count, file] = process.argv.slice(2);
if (!existsSync(file))
  writeFileSync(file, `[\n${record(generate(family, Number(seed), Number(count))).join(',\n')}\n]\n`);

const tally = {};
for (const [template, expected] of JSON.parse(readFileSync(file, 'utf8'))) {
  const actual = outcome(template);
  const [theirs, ours] = [expected, actual].map((text) => text.startsWith('='));
  let verdict = theirs ? (ours ? 'DIFFERENT' : 'only Towline fails') : ours ? 'only Ansible fails' : 'both fail';
  if (theirs && actual === expected) verdict = 'same';
  tally[verdict] = (tally[verdict] ?? 0) + 1;
  if (verdict !== 'same' && verdict !== 'both fail')
    console.log(verdict, JSON.stringify({ template, expected, actual }));
}
console.log(tally);
process.exitCode = tally.DIFFERENT ? 1 : 0;
