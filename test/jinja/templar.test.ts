import { describe, expect, test } from 'vitest';
import { encodeText } from '#shared/python/codecs.ts';
import { TowlineError, Unsupported } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import { UndefinedError, WithheldError } from '#shared/values/absence.ts';
import { LazyDict } from '#shared/values/lazy.ts';
import { authored, Deferred, OMIT, Secret, Withheld } from '#shared/values/value.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { thrownBy } from '../support/thrown.ts';
import { render, templarFor } from './templar.ts';

const yaml = (text) => loadYaml(text, { file: '/project/vars.yml', trusted: true });
const VARIABLES = `
word: nginx
n: 7
l: [1, 2, 3]
d: {a: 1, b: {c: [1]}}
nil: null
t: true
f: false
lz: {ok: 1, bad: "{{ nope }}", err: "{{ 1 / 0 }}"}
ll: [1, "{{ nope }}"]
u: "a{{ nope }}"
boom: "{{ 1 / 0 }}"
cycle: "{{ cycle }}"
own: [a, "{{ own[0] }}"]
check: n > 1
`;
const FILES = {
  'vars.yml': VARIABLES,
  'inc.j2': '[{{ word }} {{ x | default("nox") }} {{ l }}]\n',
  'lib.j2': '{% macro m() %}{{ word }}{{ x | default("nox") }}{% endmacro %}{% macro k() %}{{ [1] }}{% endmacro %}body',
  'header.j2': '#jinja2: lstrip_blocks: True\n  {% if true %}\nin\n  {% endif %}\n',
  'base.j2': 'A{% block b %}base{{ x | default("nox") }}{% endblock %}Z\n',
};
const templar = (config) => templarFor(yaml(VARIABLES), FILES, config);
const value = (source) => templar().finalize(authored(source));

describe('as ansible-core 2.20 gave', () => {
  test.each([
    ['{{ nil }}{{ l }}', [1n, 2n, 3n]],
    ["{{ '' }}{{ l }}", '[1, 2, 3]'],
    ['{{ n }}\n', 7n],
    ['{{ word }}\n\n', 'nginx\n\n'],
    ['{% if f %}a{% endif %}', null],
    ['{% if t %}[1]{% endif %}', '[1]'],
    ['{% macro m() %}{{ l }}{% endmacro %}{{ m() | type_debug }}', 'list'],
    ["{% set x %}a{{ nope }}{% endset %}{{ x | default('D') }}", 'D'],
    ["a{{ [1, omit, {'a': omit}] }}", 'a[1, {}]'],
    ['a{{ range(3) }}', 'arange(0, 3)'],
    ["{{ lz | length }} {{ ll | first }} {{ u is defined }} {{ u | default('D') }}", '3 1 False D'],
    ["{{ ll | map('default', 'x') }}", [1n, 'x']],
    ["{{ [d] | map(attribute='x') | list | default('D') }}", 'D'],
    ['{{ word | default(boom) }}', 'nginx'],
    ['{% set x = boom %}ok', 'ok'],
    ["{% for g in l | groupby('real') %}{{ g.list }}{% endfor %}", '[1][2][3]'],
    ["a{{ ['a' if f] }}", 'a[Undefined]'],
    ['{{ t | ternary(1, word | from_json) }} {{ n | default(word | from_json) }}', '1 7'],
    ['{% set a = [] %}{% set b = [] %}{% set _ = b.append(a) %}{% set _ = a.append(1) %}{{ b }}', [[]]],
    ["{% set a = {} %}{% set _ = a.setdefault('k', []).append(1) %}{{ a.k }}", [1n]],
    ['{% macro m(z) %}{% set _ = z.append(1) %}{% endmacro %}{{ m(l) }}{{ l }}', [1n, 2n, 3n, 1n]],
    ['{% set c = d.copy() %}{% set _ = c.b.update(z=1) %}{{ d.b | length }}', 1n],
    ['{% set a = [] %}{{ a }}{{ a.append(1) }}x', '[]x'],
    ['{{ own }}', ['a', 'a']],
    ["a{{ (1 if f) | default('x') }}{{ (1 if f) | default('y', true) }}", 'ay'],
    ["{{ l.append(4) }}{{ l }}{% include 'inc.j2' %}", '[1, 2, 3, 4][nginx nox [1, 2, 3, 4]]'],
    ["{{ d.b.c.append(4) }}{{ d }}{{ lookup('vars', 'd') }}", "{'a': 1, 'b': {'c': [1, 4]}}{'a': 1, 'b': {'c': [1]}}"],
    [String.raw`{{ 'a\nb' }}|{{ 'it\'s' }}`, String.raw`a\nb|it\'s`],
    [String.raw`{% set x = 'a\nb' %}{{ x }}`, 'a\nb'],
    ["#jinja2:variable_start_string:'[[',variable_end_string:']]'\n[[ n ]] {{ n }}", '7 {{ n }}'],
    ["{{ lookup('list', '{{ word }}', ['{{ n }}'], '{{ n }}' ~ 'x') }}", ['nginx', [7n], '{{ n }}x']],
    ["{{ lookup('list', 'a', 'b') }}|{{ lookup('list', 1, 2) }}|{{ lookup('list') }}", 'a,b|[1, 2]|[]'],
    [
      "{{ lookup('file', 'nope', errors='ignore') | type_debug }} {{ q('file', 'nope', errors='ignore') }}",
      'NoneType []',
    ],
  ])('the value %j', (source, expected) => expect(value(source)).toEqual(expected));

  test.each([
    ["{{ (nope ~ 1) | default('D') }}", "'nope' is undefined"],
    ["{{ boom | default('D') }}", 'division by zero'],
    ["{{ cycle | default('D') }}", 'Recursive loop detected in template'],
    ['{{ d.x }}', "object of type 'dict' has no attribute 'x'"],
    ["{{ undef(hint='my hint') }}", 'my hint'],
    ["{% import 'lib.j2' as lib %}{{ lib.m() }}", "'word' is undefined"],
  ])('the failure of %j', (source, message) => expect(() => value(source)).toThrow(message));

  test.each([
    ['a\r\nb\r\n', 'a\r\nb\r\n'],
    ['a\r\n{{ n }}\r\n\r\n', 'a\n7\n'],
    ['{{ l }}\n', '[1, 2, 3]'],
    ['\ufeffa{{ n }}\n', '\ufeffa7\n'],
    ['a\n{% include "header.j2" %}\n', 'a\n#jinja2: lstrip_blocks: True\n  in\n  \n'],
    ['{{ ansible_managed }}', 'Ansible managed'],
    ["#jinja2: line_statement_prefix: '%', line_comment_prefix: '##'\n% if t:\na ## x\n  % endif\nb", 'a\nb'],
    ["{% set x = 1 %}{% from 'lib.j2' import m with context %}{% set x = 2 %}{{ m() }}", 'nginx1'],
    ["{% import 'lib.j2' as lib with context %}{{ lib }}|{{ lib.k() | type_debug }}", 'body|list'],
    ["{% set x = 1 %}{% include ['no.j2', 'inc.j2'] %}", '[nginx 1 [1, 2, 3]]'],
    ["pre{% extends 'base.j2' %}{% set x = 1 %}post{% block b %}<{{ super() }}{{ x }}>{% endblock %}", 'preA<base11>Z'],
  ])('the file %j', (source, expected) => expect(render(source, yaml(VARIABLES), FILES)).toBe(expected));

  test.each(['{{ check }}', '{{ t }}', "'{{ word }}' == 'nginx'", '"{{ n }}" == 7', String.raw`'a\nb' | length == 3`])(
    'the condition %j holds',
    (source) => expect(templar().condition(authored(source))).toBe(true),
  );

  test.each(['word', 'nil', '{{ n }}', ' '])('the condition %j is broken', (source) => {
    expect(thrownBy(() => templar().condition(authored(source))).hint).toContain('ALLOW_BROKEN_CONDITIONALS');
    const allowing = templar({ ALLOW_BROKEN_CONDITIONALS: true });
    expect(allowing.condition(authored(source))).toBe(source !== 'nil');
    expect(allowing.warnings).toHaveLength(1);
  });

  test('bytes that are not UTF-8 pass through a file', () => {
    const written = encodeText(render(Buffer.from('caf\xe9 {{ 1 }}\n', 'latin1')));
    expect(written.toString('hex')).toBe('636166e920310a');
  });

  test('notes in place of what is undefined', () => {
    expect(templar().lenientExpression('ll')).toEqual([1n, "<< error 1 - 'nope' is undefined >>"]);
    expect(templar().lenientExpression('u')).toBe("a<< error 1 - 'nope' is undefined >>");
  });
});

describe('variables', () => {
  test('only what is read is opened or gathered', () => {
    const never = () => expect.unreachable();
    const members = [
      ['plain', 1n],
      ['password', new Secret(() => 'hunter2')],
      ['other', new Secret(never)],
      ['fact', new Deferred(never)],
    ];
    const own = templarFor(
      new Map([
        ['db', new Map(members)],
        ['list', [1n, new Secret(never)]],
      ]),
    );
    expect(own.finalize(authored('{{ db.plain + list[0] }}'))).toBe(2n);
    expect(own.secrets).toEqual([]);
    expect(own.finalize(authored('{{ db.password }}'))).toBe('hunter2');
    expect(own.secrets).toEqual(['hunter2']);
  });

  test.each([
    'held | default(1)',
    'held is defined',
    'peer.key | default(1)',
    "peer.get('key', 1)",
    "[peer] | map(attribute='key', default=1)",
    '[held] | select("defined")',
    "lookup('vars', 'held', errors='ignore')",
  ])('a withheld value fails in %s', (source) => {
    const held = new Withheld('not sent');
    const own = templarFor(
      new Map([
        ['held', held],
        [
          'peer',
          new LazyDict(
            () => [],
            () => held,
          ),
        ],
      ]),
    );
    expect(() => own.finalize(own.expression(source))).toThrow(WithheldError);
  });

  test.each([
    '{{ big.append(1) }}',
    "{{ big[0].update({'a': 1}) }}",
    "{% set add = big['app' ~ 'end'] %}{{ add(1) }}",
    "{{ lookup('vars', 'big').clear() }}",
    "{{ (big | first).pop('id') }}",
  ])('%s leaves what is stored alone', (source) => {
    const make = () => Array.from({ length: 100 }, (_, id) => new Map([['id', BigInt(id)]]));
    const variables = new Map([['big', make()]]);
    templarFor(variables).finalize(authored(source));
    expect(variables.get('big')).toEqual(make());
  });

  test('a long plain list is not copied as it grows', () => {
    const list = Array.from({ length: 100 }, (_, id) => new Map([['id', BigInt(id)]]));
    const grown = templarFor(new Map([['list', list]])).finalize(authored('{{ list + [1] }}'));
    expect(grown[99]).toBe(list[99]);
    expect(templarFor(new Map([['list', grown]])).finalize(authored('{{ list + [omit] }}'))).toHaveLength(101);
    expect(() => templarFor(new Map([['list', grown]])).finalize(authored('{{ list + [nope] }}'))).toThrow(
      UndefinedError,
    );
  });

  test('a failure is not stored inside a long list', () => {
    const own = templarFor(new Map([['list', Array(100).fill(1n)]]));
    expect(() => own.finalize(authored("{{ list + ['{' | from_json] }}"))).toThrow(TowlineError);
  });

  test('text that a host produced is never evaluated', () => {
    const own = templarFor(
      new Map([
        ['output', '{{ 1 + 1 }}'],
        ['test', '1 == 1'],
      ]),
    );
    expect(own.finalize(authored('{{ output }}'))).toBe('{{ 1 + 1 }}');
    expect(() => own.condition(authored('{{ test }}'))).toThrow('not evaluated');
  });

  test('omit alone stays omit', () => expect(value('{{ nope | default(omit) }}')).toBe(OMIT));
});

describe('errors', () => {
  const explained = (error, text) =>
    explainError(error, { root: '/project', line: (_, line) => text.split('\n')[line - 1] });

  test('an undefined name in a file', () => {
    const text = 'server {\r\n    listen {{ app_prot }};\n}';
    expect(
      explained(
        thrownBy(() => render(text, yaml('a: 1\napp_port: "{{ 80 }}"'))),
        text,
      ),
    ).toBe(
      [
        "main.j2:2:15: 'app_prot' is undefined",
        '  2 |     listen {{ app_prot }};',
        '                    ^^^^^^^^',
        "  Did you mean 'app_port' (vars.yml:2)?",
      ].join('\n'),
    );
  });

  test.each([
    'a: x {{ nope }}',
    'a: "x {{ nope }}"',
    'a: |\n  one\n    two {{ nope }}\n',
    'a: >-\n  {{ 1 +\n  2 +\n\n  nope }}\n',
    'a: "\\"q\\" \\t {{\n   nope }}"',
    "a: '{{ ''x'' ~ nope }}'",
    'a: one\n  two {{ 1 | nope }}',
    'a: >\n  one\n  two {{ 1 nope }}',
  ])('the place of a fault in %j', (text) => {
    const { at } = thrownBy(() => templarFor(new Map(), { 'vars.yml': text }).finalize(yaml(text)));
    expect(text.split('\n')[at.line - 1].substr(at.column - 1, at.length)).toBe('nope');
  });

  test.each([
    ['a\n{% if t %}\n{% for x in l %}\n{% endif %}', 4, 4, 'unexpected endif', 'endfor'],
    ['a\n {% if t %}\nb', 2, 5, 'this if has no endif', ''],
    ['echo ${#list[@]}', 1, 7, 'this {# has no #}', 'raw'],
    ['{{ word | uper }}', 1, 11, "no filter named 'uper'", "'upper'"],
    ["{{ word | match('a') }}", 1, 11, "no filter named 'match'", 'is match'],
    ['{{ d.b.cc }}', 1, 4, "no attribute 'cc'", "'c'"],
    ['{{ n + {{ n }} }}', 1, 13, "expected ':'", 'without {{ }}'],
    ['x {{ d.items }}', 1, 6, 'is a function', "['key']"],
    ['#jinja2: trim_blocks: "false"\n', 1, 1, 'True or False', ''],
  ])('%j', (source, line, column, message, hint) => {
    const error = thrownBy(() => render(source, yaml(VARIABLES)));
    expect(error).toMatchObject({ at: { line, column }, message: expect.stringContaining(message) });
    expect(error.hint ?? '').toContain(hint);
  });

  test.each([
    '{{ range(10 ** 12) | list }}',
    "{{ 'x' * 10 ** 12 }}",
    '{{ [1] * 10 ** 12 }}',
    '{{ 9 ** (9 ** 9) }}',
    "{{ '%999999999999d' % 1 }}",
    '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}',
    "{% include 'main.j2' %}",
    "{% extends 'main.j2' %}",
    "{{ lookup('template', 'main.j2') }}",
    '{% set a = [] | list %}{{ a.append(a) }}{{ a }}',
    '{% set a = [1] %}{% for x in a %}{{ a.extend(a) }}{% endfor %}',
    `{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`,
  ])('past a limit: %#', (source) => expect(() => render(source)).toThrow('over the limit'));

  test('a missing plugin is not skipped where its result goes unused', () => {
    expect(() => render("{% set _ = lookup('custom') %}")).toThrow(Unsupported);
  });

  test('a chain too long for the stack', () => {
    expect(() => render(`{{ 1${' + 1'.repeat(50_000)} }}`)).toThrow(TowlineError);
  });

  test.each(['constructor', '__proto__', 'prototype', 'toString', 'valueOf', 'length', 'call', '__class__'])(
    'JavaScript has no %s to reach',
    (name) => {
      const owners = "['', 1, 1.0, [], (), {}, none, range, ''.split, namespace(), cycler(1), now(), self]";
      const probes = `[x.${name}, x['${name}'], x | attr('${name}'), ${name}] | select('defined')`;
      const source = `{% for x in ${owners} %}{{ ${probes} }}{% endfor %}`;
      expect(render(source)).toBe('[]'.repeat(13));
      expect(() => render(`{{ 1 is ${name} }}`)).toThrow(TowlineError);
    },
  );
});
