// Compares the YAML loader with real Ansible on generated values, and writes a sample of Ansible's answers.
// Usage: node test/loading/record-yaml.ts [COUNT] [SEED]      (ansible-playbook must be on PATH)
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { loadYaml } from '#shared/yaml/load.ts';
import { describeValue } from './describe.ts';

// The bundler and vitest supply this to the code under test; plain ES modules lack it.
globalThis.require = createRequire(import.meta.url);

const [count = 5000, seed = 1] = process.argv.slice(2).map(Number);
const pick = (text) => fc.constantFrom(...text.split('¦'));
const run = (unit, maxLength) => fc.array(unit, { minLength: 1, maxLength }).map((parts) => parts.join(''));
const joined = (...parts) => fc.tuple(...parts).map((each) => each.join(''));

const numeric = run(pick('0¦0¦1¦7¦8¦9¦10¦59¦60¦_¦.¦.¦:¦-¦+¦e¦E¦e+¦e-¦0x¦0b¦0o¦a¦F¦inf¦Inf¦nan¦NaN'), 5);
const word = joined(
  pick('¦¦¦¦¦-¦+¦.¦-.'),
  pick(
    'y¦n¦Y¦N¦yes¦Yes¦YES¦yEs¦no¦No¦NO¦on¦On¦ON¦oN¦off¦Off¦OFF¦true¦True¦TRUE¦tRue¦false¦False¦null¦Null¦NULL¦nULL¦~¦None¦=¦<<¦INF¦NAN',
  ),
);
const moment = joined(
  pick('2024¦1999¦0001¦0000¦999'),
  pick('-01¦-02¦-12¦-13¦-2'),
  pick('-01¦-29¦-30¦-31¦-5'),
  fc.oneof(
    pick(''),
    joined(
      pick('T¦t¦ ¦  '),
      pick('1:02:03¦23:59:59¦24:00:00¦10:30'),
      pick('¦¦.¦.5¦.1234567'),
      pick('¦¦Z¦ Z¦+2¦ -05:30¦+0100'),
    ),
  ),
);
const punctuated = run(pick('a¦b¦1¦é¦😀¦ ¦ ¦:¦: ¦#¦ #¦,¦[¦]¦{¦}¦-¦?¦!¦&¦*¦|¦>¦%¦@¦`¦"¦\'¦\\¦\t¦\u00a0'), 5);
const inQuotes = run(
  pick("a¦b c¦ ¦\n¦\n¦\n  ¦\t¦\\n¦\\t¦\\\\¦\\x41¦\\u00e9¦\\U0001F600¦\\e¦\\0¦\\/¦\\ ¦\\_¦\\d¦\\\n¦''¦#¦: "),
  6,
);
const block = joined(
  pick('|¦>'),
  pick('¦¦-¦+¦2¦1-¦+2¦ # note'),
  run(pick('\n  a¦\n  b c ¦\n    deep¦\n¦\n  ¦\n    ¦\n  # text¦\n  \ttab¦\n# note'), 5),
);
const scalar = fc.oneof(numeric, word, punctuated);
const flow = fc.oneof(
  joined(pick('[¦[ ¦[\n'), scalar, pick('¦, b¦,\nb,¦\n  c¦: d¦:d'), pick(']¦ ]¦\n]')),
  joined(
    pick('{¦{ ¦{\n'),
    pick('a¦"a"¦1¦yes¦~¦1.5'),
    pick(': ¦:¦ : ¦:\n'),
    scalar,
    pick('¦, b¦,\nb: 1,'),
    pick('}¦ }¦\n}'),
  ),
);
const values = fc.oneof(
  { weight: 8, arbitrary: numeric },
  { weight: 2, arbitrary: word },
  { weight: 2, arbitrary: moment },
  { weight: 2, arbitrary: punctuated },
  { weight: 2, arbitrary: fc.tuple(pick('"¦\''), inQuotes).map(([quote, text]) => quote + text + quote) },
  { weight: 2, arbitrary: block },
  { weight: 2, arbitrary: flow },
  {
    weight: 1,
    arbitrary: joined(
      pick('!!str ¦!!int ¦!!float ¦!!bool ¦!unsafe ¦! '),
      pick('¦"¦\'').chain((quote) => fc.oneof(numeric, word).map((text) => quote + text + quote)),
    ),
  },
);

const DESCRIBE = `{% macro d(v) %}{% if v is mapping %}{"dict": [{% for k, m in v.items() %}[{{ d(k) }}, {{ d(m) }}]{{ '' if loop.last else ',' }}{% endfor %}]}
{% elif v | type_debug == 'list' %}[{% for m in v %}{{ d(m) }}{{ '' if loop.last else ',' }}{% endfor %}]
{% elif v is none %}"NoneType"{% else %}{{ (v | type_debug ~ ' ' ~ v) | to_json }}{% endif %}{% endmacro %}
[{% for r in loaded.results %}{{ 'null' if r.failed else d(r.ansible_facts) }}{{ '' if loop.last else ',' }}{% endfor %}]`;
const PLAYBOOK = `- hosts: localhost
  gather_facts: false
  tasks:
    - {include_vars: {file: '{{ item }}.yml'}, loop: '{{ range(count | int) | list }}', register: loaded, ignore_errors: true}
    - {template: {src: describe.j2, dest: answers.json}}
`;

/** What Ansible makes of each value in a file of its own, or null if it refuses it. */
function askAnsible(texts) {
  const cwd = mkdtempSync(join(tmpdir(), 'towline-record-'));
  for (const [index, text] of texts.entries()) writeFileSync(join(cwd, `${index}.yml`), `v: ${text}`);
  writeFileSync(join(cwd, 'describe.j2'), DESCRIBE);
  writeFileSync(join(cwd, 'site.yml'), PLAYBOOK);
  execFileSync('ansible-playbook', ['site.yml', '-e', `count=${texts.length}`], { cwd, stdio: 'ignore' });
  const answers = JSON.parse(readFileSync(join(cwd, 'answers.json'), 'utf8'), (_, value) =>
    typeof value === 'string' && value.startsWith('float ')
      ? `float ${Number(value.slice(6).replace('inf', 'Infinity'))}`
      : value,
  );
  rmSync(cwd, { recursive: true });
  return new Map(answers.map((answer, index) => [texts[index], answer?.dict[0][1] ?? null]));
}

function ours(text) {
  try {
    return describeValue(loadYaml(`v: ${text}`, { file: 'case.yml', trusted: false }).get('v'));
  } catch (error) {
    if (!('at' in error)) throw error;
    return null;
  }
}

const texts = [...new Set(await fc.sample(values, { numRuns: count * 2, seed }))]
  .filter((text) => !/\{[{%#]/.test(text))
  .slice(0, count);
const theirs = askAnsible(texts);
const different = texts.filter((text) => !isDeepStrictEqual(ours(text), theirs.get(text)));
for (const text of different) console.log(JSON.stringify({ text, ansible: theirs.get(text), towline: ours(text) }));
const silent = different.filter((text) => ours(text) !== null && theirs.get(text) !== null).length;
const refused = different.filter((text) => ours(text) === null).length;
console.log(
  `${texts.length} values: ${silent} read differently, ${refused} refused only here, ${different.length - silent - refused} only by Ansible`,
);
if (silent > 0) process.exit(1);
const agreed = texts.filter((text) => !different.includes(text)).slice(0, 800);
const lines = agreed.map((text) => JSON.stringify([text, theirs.get(text)]));
writeFileSync(new URL('yaml-values.json', import.meta.url), `[\n${lines.join(',\n')}\n]\n`);
