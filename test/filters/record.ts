// Records what Ansible makes of the cases: node test/filters/record.ts [FILE...]
// It needs the `ansible` package's ansible-playbook on PATH, with netaddr, jmespath and passlib.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asTemplate, CASES, ENVIRONMENT, FAILS, PROJECT, readCases } from './recording.ts';

const folder = mkdtempSync(join(tmpdir(), 'towline-record-'));
cpSync(PROJECT, folder, { recursive: true });

for (const { name, cases } of readCases(process.argv.length > 2 ? process.argv.slice(2) : undefined)) {
  const play = {
    hosts: 'all',
    gather_facts: false,
    vars_files: ['variables.yml'],
    vars: Object.fromEntries(cases.map(({ expression }, index) => [`case${index}`, asTemplate(expression)])),
    tasks: [
      {
        debug: { msg: "{{ lookup('vars', 'case' ~ item) }}" },
        loop: cases.map((_, index) => index),
        register: 'answers',
        ignore_errors: true,
      },
      {
        copy: {
          content:
            '{{ answers.results | map(attribute="msg", default="") | zip(answers.results | map(attribute="failed", default=false)) | to_json }}',
          dest: join(folder, 'answers.json'),
        },
      },
    ],
  };
  writeFileSync(join(folder, 'play.json'), JSON.stringify([play]));
  execFileSync(
    'ansible-playbook',
    ['-i', 'localhost,', '-e', 'ansible_python_interpreter={{ansible_playbook_python}}', '-c', 'local', 'play.json'],
    {
      cwd: folder,
      env: { ...process.env, ...ENVIRONMENT },
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
    },
  );
  const answers = JSON.parse(readFileSync(join(folder, 'answers.json'), 'utf8'));
  const lines = cases.map(({ expression }, index) => {
    const [msg, failed] = answers[index];
    if (failed) console.log(`${expression}\n  ${msg.slice(-160)}`);
    return `${expression}\n  ${failed ? FAILS : msg}\n`;
  });
  writeFileSync(join(CASES, name), lines.join(''));
}
rmSync(folder, { recursive: true });
