import { expect, test } from 'vitest';
import { vaulted } from '../support/vault.ts';
import { fleet, play, say } from './fleet.ts';

const base = {
  hosts: '[web]\nweb1 env=prod\nweb2 env=stg\n[db]\ndb1\n',
  'group_vars/all/vault.yml': vaulted(
    'a: MARKa\nb: MARKb\nusers: [{n: x, p: MARKu}]\nvault_prod: MARKprod\nvault_stg: MARKstg',
  ),
};

test.each([
  [
    'an imported macro',
    {
      'templates/m.j2': '{% macro m(x) %}{{ x }}{{ a }}{% endmacro %}',
      'templates/t.j2': '{% from "m.j2" import m with context %}{{ m(1) }}',
      'site.yml': play('web', say("lookup('template','t.j2')")),
    },
    ['1MARKa'],
    ['MARKa'],
  ],
  [
    'a name built from an inventory variable',
    { 'site.yml': play('web', say("vars['vault_' + env]")) },
    ['MARKprod'],
    ['MARKprod'],
  ],
  [
    'vars_files named by an inventory variable',
    {
      'vars/prod.yml': vaulted('v: MARKp'),
      'vars/stg.yml': vaulted('v: MARKs'),
      'site.yml': `${play('web', say('v'))}  vars_files: ["vars/{{ env }}.yml"]`,
    },
    ['MARKp'],
    ['MARKp'],
  ],
  [
    'include_vars of a folder, under a name',
    {
      'vars/d/1.yml': vaulted('v: MARKv\nw: MARKw'),
      'site.yml': play('web', 'include_vars: {dir: vars/d, name: all}', say('all.v')),
    },
    ['MARKv'],
    ['MARKv'],
  ],
  [
    'a vault that is included if it exists',
    {
      'secrets.yml': vaulted('v: MARKv\nw: MARKw'),
      'site.yml': play(
        'web',
        '{stat: {path: secrets.yml}, register: s, delegate_to: localhost}',
        '{include_vars: secrets.yml, when: s.stat.exists}',
        say('v'),
      ),
    },
    ['MARKv'],
    ['MARKv'],
  ],
  [
    'group_vars read as vars_files',
    { 'site.yml': `${play('web', say('a'))}  vars_files: [group_vars/all/vault.yml]` },
    ['MARKa'],
    ['MARKa'],
  ],
  [
    'with_fileglob',
    {
      'files/a.crt': 'A',
      'files/b.crt': vaulted('MARKB'),
      'site.yml': play('web', say("lookup('file', item)", "with_fileglob: '*.crt'")),
    },
    ['A', 'MARKB'],
    ['MARKB'],
  ],
  [
    "a public include_role's defaults",
    {
      'roles/r/defaults/main.yml': 'v: "{{ a }}"',
      'roles/r/tasks/main.yml': '[]',
      'site.yml': play('web', 'include_role: {name: r, public: true}', say('v')),
    },
    ['MARKa'],
    ['MARKa'],
  ],
  [
    'a role behind a false when',
    {
      'roles/r/tasks/main.yml': `- ${say('a', 'name: "n {{ b }}", no_log: "{{ b is defined }}"')}\n- ${say('item', 'with_items: "{{ users }}"')}\n- ${say('item', 'with_dict: "{{ users[0] }}"')}\n- ${say('item', 'with_file: k')}`,
      'roles/r/files/k': vaulted('MARKk'),
      'site.yml': `- {hosts: web, gather_facts: false, roles: [{role: r, when: "env == 'x'"}]}`,
    },
    ['skipped', 'skipped', 'skipped', 'skipped'],
    [],
  ],
  [
    "a play's environment",
    {
      'site.yml':
        play('web', '{shell: echo $T, register: c, changed_when: false}', say('c.stdout')) +
        '  environment: {T: "{{ a }}"}',
    },
    ['MARKa'],
    ['MARKa'],
  ],
  [
    'imported playbooks with their own roles and group_vars',
    {
      'p/w.yml': play('web', say('v ~ g')),
      'p/d.yml': '- {hosts: db, roles: [d]}',
      'p/roles/d/tasks/main.yml': '[debug: msg=MARKd]',
      'p/group_vars/web': 'g: pg',
      'site.yml': '- import_playbook: p/d.yml\n- {import_playbook: p/w.yml, vars: {v: "{{ a }}"}}',
    },
    ['MARKapg'],
    ['MARKa'],
  ],
  [
    "a collection's role",
    {
      'collections/ansible_collections/n/c/roles/r/tasks/main.yml': `- ${say('a')}`,
      'site.yml': '- {hosts: web, gather_facts: false, roles: [n.c.r]}',
    },
    ['MARKa'],
    ['MARKa'],
  ],
  [
    "facts from the project's own module",
    {
      'library/mine': '#!/bin/sh\n# WANT_JSON\necho \'{"ansible_facts": {"flag": true}}\'',
      'site.yml': play('web', 'mine: {}', say('a', 'when: flag is defined')),
    },
    ['MARKa'],
    ['MARKa'],
  ],
  [
    "hostvars of the play's hosts",
    { 'site.yml': play('web', say("ansible_play_hosts | map('extract', hostvars, 'env') | join")) },
    ['prodstg'],
    [],
  ],
  [
    'a loop over hostvars.items()',
    {
      'site.yml': play(
        'web',
        `debug: {msg: "{% for h, v in hostvars.items() %}{{ v.env | default('-') }}{% endfor %}."}`,
      ),
    },
    ['prodstg-.'],
    [],
  ],
  [
    'hash_behaviour = merge',
    {
      'ansible.cfg': '[defaults]\nhash_behaviour=merge\ninventory=hosts',
      'group_vars/all/m.yml': vaulted('d: {x: MARKx, z: MARKz}'),
      'group_vars/web': 'd: {y: 1}',
      'site.yml': play('web', say('d.x ~ d.y')),
    },
    ['MARKx1'],
    ['MARKx'],
  ],
  [
    'varnames',
    { 'group_vars/web': 'app_1: "{{ a }}"', 'site.yml': play('web', say("q('vars', *q('varnames', '^app_')) | join")) },
    ['MARKa'],
    ['MARKa'],
  ],
  [
    'first_found by a fact',
    {
      'roles/r/vars/Debian.yml': 'v: "{{ b }}"',
      'roles/r/tasks/main.yml': `- include_vars: "{{ lookup('first_found', params) }}"\n  vars: {params: {files: ["{{ ansible_os_family }}.yml", x.yml], paths: [vars]}}\n- ${say('v')}`,
      'site.yml': '- {hosts: web, gather_facts: false, pre_tasks: [set_fact: {ansible_os_family: Debian}], roles: [r]}',
    },
    ['MARKb'],
    ['MARKb'],
  ],
  [
    'tasks_from that only the host knows',
    {
      'roles/r/tasks/main.yml': '[]',
      'roles/r/tasks/Debian.yml': `- ${say('a')}`,
      'site.yml': play(
        'web',
        'set_fact: {ansible_os_family: Debian}',
        'include_role: {name: r, tasks_from: "{{ ansible_os_family }}"}',
      ),
    },
    ['MARKa'],
    ['MARKa'],
  ],
])('%s: the host gets all that it needs, and no more', async (_, files, said, sent) => {
  const { run, marks } = await fleet({ ...base, ...files });
  expect([await run('web1'), marks('web1')]).toEqual([said, sent]);
});
