import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch, towline } from '../support/towline.ts';

const play = (tasks) =>
  `- hosts: all\n  gather_facts: false\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;

async function apply(files, ...args) {
  const cwd = scratch(files);
  const done = await towline(['apply', '-i', 'h1,', '-c', 'local', 'site.yml', ...args], { cwd });
  return { ...done, cwd, output: done.stdout + done.stderr };
}

describe('errors', () => {
  test('an undefined name in a template gives its place, its line and the likely name', async () => {
    const { output, code } = await apply({
      'site.yml': play(['template: {src: site.j2, dest: ./out}']),
      'templates/site.j2': 'server {\n    listen {{ app_prot }};\n}\n',
      'group_vars/all.yml': 'other: 1\napp_port: 80\n',
    });
    expect(code).toBe(2);
    expect(output).toContain(
      [
        "templates/site.j2:2:15: 'app_prot' is undefined",
        '  2 |     listen {{ app_prot }};',
        '                    ^^^^^^^^',
        "  Did you mean 'app_port' (group_vars/all.yml:2)?",
      ].join('\n'),
    );
  });

  test.for([
    ['a mistyped keyword', play(['{debug: , wehn: true}']), /site.yml:4:\d+: conflicting.*Did you mean 'when'/s, 4],
    ['a mistyped play keyword', '- hosts: all\n  task: []\n', /site.yml:2:3: .*Did you mean 'tasks'/s, 4],
    ['a missing role', '- hosts: all\n  roles: [nope]\n', /site.yml:2:\d+: the role 'nope' was not found/, 4],
    ['a file of tasks as a playbook', '- debug:\n', /site.yml:1:3: 'debug' is not a valid attribute for a Play/, 4],
    ['an empty playbook', '', /must be a list of plays/, 4],
    ['an import of itself', '- import_playbook: site.yml\n', /nested more than 600 deep/, 4],
    ['a missing handler', play(['{debug: , changed_when: true, notify: nope}']), /site.yml:4:\d+: .*'nope'/, 1],
    ['a mistyped module', play(['lineinfiel: {}']), /site.yml:4:7: .*Did you mean 'lineinfile'/s, 2],
  ])('%s', async ([, playbook, message, exit]) => {
    const { output, code } = await apply({ 'site.yml': playbook });
    expect(output).toMatch(message);
    expect(output).not.toMatch(/^\s+at /m);
    expect(code).toBe(exit);
  });

  test.for(['import_tasks', 'import_playbook'])('%s that doubles at each level is refused', async (keyword) => {
    const levels = Array.from({ length: 40 }, (_, n) => [`${n}.yml`, `- ${keyword}: ${n + 1}.yml\n`.repeat(2)]);
    const [site, last] =
      keyword === 'import_tasks'
        ? [play(['import_tasks: 0.yml']), '- debug:\n'.repeat(500)]
        : ['- import_playbook: 0.yml', play(Array(500).fill('debug:'))];
    const { output, code } = await apply({ ...Object.fromEntries(levels), '40.yml': last, 'site.yml': site });
    expect(output).toMatch(/\d+\.yml:\d+:\d+: .* more than 200000 tasks/);
    expect(code).toBe(4);
  });

  test('an include of itself is refused at the limit', async () => {
    const { output, code } = await apply({
      'site.yml': play(['include_tasks: a.yml']),
      'a.yml': '- include_tasks: a.yml',
    });
    expect(output).toContain('nested more than 600 deep');
    expect(code).toBe(2);
  });
});

describe('what is unsupported', () => {
  test('does not fail behind a false when', async () => {
    expect((await apply({ 'site.yml': play(['{no_such_module: , when: false}']) })).code).toBe(0);
  });

  test.for([
    '{no_such_module: , ignore_errors: true}',
    '{no_such_module: , failed_when: false}',
    '{no_such_module: , loop: [1], ignore_errors: true}',
    '{block: [no_such_module: ], rescue: [debug: ]}',
  ])('is not hidden by %s', async (task) => {
    const { code, stdout } = await apply({ 'site.yml': play([task]) });
    expect(stdout).toMatch(/failed=1 /);
    expect(code).toBe(2);
  });
});

describe('this machine', () => {
  const files = { 'site.yml': play(['file: {path: "{{ playbook_dir }}/{{ inventory_hostname }}", state: touch}']) };

  test('is not configured as a remote host', async () => {
    const cwd = scratch(files);
    const { code, stdout } = await towline(['apply', '-i', 'h1,', 'site.yml'], { cwd });
    expect(stdout).toContain('--as h1');
    expect([code, existsSync(join(cwd, 'h1'))]).toEqual([4, false]);
  });

  test('is the host that --as names, and no other', async () => {
    const cwd = scratch(files);
    const { code } = await towline(['apply', '-i', 'h1,h2', '--as', 'h2', 'site.yml'], { cwd });
    expect([code, existsSync(join(cwd, 'h1')), existsSync(join(cwd, 'h2'))]).toEqual([0, false, true]);
  });

  test('does not take a task that is delegated to another host', async () => {
    const cwd = scratch({ 'site.yml': play(['{command: touch ran, delegate_to: h1}']) });
    const { code } = await towline(['apply', '-i', 'h1,h2', '--as', 'h2', 'site.yml'], { cwd });
    expect([code, existsSync(join(cwd, 'ran'))]).toEqual([4, false]);
  });
});

test('what a task gives back is never evaluated', async () => {
  const tasks = [
    '{command: cat text, register: r}',
    'set_fact: {copy: "{{ r.stdout }}"}',
    '{debug: {msg: "{{ item }}"}, loop: ["{{ copy }}"]}',
    '{debug: {var: "{{ copy[2:-2] }}"}, ignore_errors: true}',
  ];
  const { stdout, cwd } = await apply({ 'site.yml': play(tasks), text: "{{ lookup('pipe', 'touch ran') }}" });
  expect(stdout).toContain(`"msg": "{{ lookup('pipe', 'touch ran') }}"`);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('output cannot drive the terminal', async () => {
  const { stdout } = await apply({ 'site.yml': play(['{name: "a\\e[2Jb", debug: , loop: ["\\e]0;x\\a"]}']) });
  expect(stdout).toContain('TASK [a\\x1b[2Jb]');
  expect(stdout).not.toContain('\x1b');
});

test('--json shows nothing that was made from a secret', async () => {
  const marker = 'marker-7f3a';
  const cwd = scratch({
    password: 'sesame',
    'group_vars/all.yml': `token: ${marker}\n`,
    'site.yml': play([
      '{name: "Use {{ token }}", command: "echo {{ token }}", register: r}',
      '{set_fact: {derived: "{{ r.stdout }}"}}',
      '{debug: {msg: "{{ item }}"}, loop: ["{{ derived }}"]}',
      '{copy: {content: "{{ hostvars.h1.derived }}", dest: ./out, mode: "0644"}}',
      '{include_tasks: show.yml, loop: ["{{ token }}"]}',
      '{fail: {msg: "{{ token }}"}, ignore_errors: true}',
      '{block: [fail: {msg: "{{ token }}"}], rescue: [debug: {var: ansible_failed_result}]}',
      '{debug: {msg: public}}',
    ]),
    'show.yml': '- debug: {var: item}\n',
  });
  await towline(['vault', 'encrypt', '--vault-password-file', 'password', 'group_vars/all.yml'], { cwd });
  const args = ['apply', '-i', 'h1,', '-c', 'local', '--vault-password-file', 'password', '--diff', 'site.yml'];
  expect((await towline(args, { cwd })).stdout).toContain(marker);
  const { stdout, stderr, code } = await towline([...args, '--json'], { cwd });
  const events = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(code).toBe(0);
  expect(stdout + stderr).not.toContain(marker);
  expect(events.at(-2).result.msg).toBe('public');
  expect(events.at(-1).hosts.h1).toMatchObject({ ignored: 1, rescued: 1 });
});

test('explain names the winner, what it hides, and where tasks see something else', async () => {
  const cwd = scratch({
    hosts: '[web]\nweb1 port=81\n',
    'group_vars/web.yml': 'port: 80\n',
    'roles/app/defaults/main.yml': 'port: 79\n',
    'site.yml': play([
      'import_role: {name: app}',
      '{name: Other, debug: , vars: {port: "82"}}',
      'set_fact: {port: 83}',
    ]),
  });
  const { stdout } = await towline(['explain', '-i', 'hosts', 'web1', 'port'], { cwd });
  expect(stdout).toMatch(
    /port = 81 {2}\(int\)\n +from +hosts:2 .*\n +hides +group_vars\/web.yml:1 .*\n +hides +roles\/app/,
  );
  expect(stdout).toMatch(/task 'Other' \(site.yml:5\):\n +port = '82' {2}\(str\)/);
  expect(stdout).toMatch(/site.yml:6 +set_fact/);
});

test('run prints as the ansible command does', async () => {
  const cwd = scratch();
  expect((await towline(['run', 'localhost', '-a', 'echo hello'], { cwd })).stdout).toBe(
    'localhost | CHANGED | rc=0 >>\nhello\n',
  );
  expect((await towline(['run', 'localhost', '-m', 'ping', '-a', '{"data": "x"}'], { cwd })).stdout).toBe(
    'localhost | SUCCESS => {\n    "changed": false,\n    "ping": "x"\n}\n',
  );
});

test('--start-at-task starts at the first task whose name matches', async () => {
  const tasks = ['{name: first, debug: }', '{name: second, debug: }', '{name: third, debug: }'];
  const { stdout } = await apply({ 'site.yml': play(tasks) }, '--start-at-task', 's*d');
  expect(stdout.match(/TASK \[\w+/g)).toEqual(['TASK [second', 'TASK [third']);
});

test('a set_fact loop keeps what a later item does not replace, and a registered one keeps every step', async () => {
  const { output, code } = await apply({
    'site.yml': play([
      `{set_fact: {all: "{{ all | default([]) + [item] }}", "own_{{ item }}": "{{ item }}"}, loop: [1, 2, 3, 4], when: item is odd}`,
      `{set_fact: {more: "{{ more | default([]) + [item] }}"}, loop: [1, 2], register: steps}`,
      `assert: {that: ["all == [1, 3]", "[own_1, own_3] == [1, 3]", "steps.results[0].ansible_facts.more == [1]"]}`,
    ]),
  });
  expect(code, output).toBe(0);
});

test('--start-at-task knows a task with no name by its header, and says when nothing matches', async () => {
  const files = { 'site.yml': play(['{name: first, debug: }', '{assert: {that: true}}']) };
  expect((await apply(files, '--start-at-task', 'assert')).stdout.match(/TASK \[\w+/g)).toEqual(['TASK [assert']);
  expect((await apply(files, '--start-at-task', 'frist')).stderr).toContain("no task is named 'frist'");
});
