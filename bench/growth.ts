// Runs large jobs at two sizes, to show that time grows in step. Usage: node bench/growth.ts [--scale N] [JOB...]
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { LAUNCHER } from '#shared/program.ts';
import { lines, show, type Tree, timed, times, writeTree } from './measure.ts';

interface Job {
  readonly size: number;
  readonly unit: string;
  project(size: number): Tree;
}

function play(...tasks: object[]): Tree {
  return { hosts: 'h0\n', 'site.yml': JSON.stringify([{ hosts: 'h0', gather_facts: false, tasks }]) };
}

/** A `set_fact` loop that adds one member to `all` at each turn. */
function building(unit: string, all: string): Job {
  return {
    size: 10_000,
    unit,
    project: (size) =>
      play({ set_fact: { all }, loop: `{{ range(${size}) | list }}` }, { assert: { that: `all | length == ${size}` } }),
  };
}

const LINE_BYTES = 50;

const JOBS: Readonly<Record<string, Job>> = {
  loop: {
    size: 10_000,
    unit: 'items',
    project: (size) =>
      play({ stat: { path: 'file{{ item }}' }, loop: `{{ range(${size}) | list }}`, register: 'seen' }),
  },
  set_fact: building('items', '{{ all | default([]) + [item] }}'),
  combine: building('keys', '{{ all | default({}) | combine({item: 1}) }}'),
  hostvars: {
    size: 5000,
    unit: 'hosts',
    project: (size) => ({
      ...play({ template: { src: 'peers.j2', dest: './peers' } }),
      hosts: `[web]\n${lines(size, (n) => `h${n} address=10.0.${(n >> 8) & 255}.${n & 255}`)}`,
      'group_vars/web.yml': 'port: 8080\nendpoint: "{{ address }}:{{ port }}"\n',
      'peers.j2': '{% for host in groups.web %}\n{{ host }} {{ hostvars[host].endpoint }}\n{% endfor %}\n',
    }),
  },
  copy: {
    size: 5000,
    unit: 'files',
    project: (size) => ({
      ...play({ copy: { src: 'tree/', dest: './copied/' } }),
      ...Object.fromEntries(times(size, (n) => [`tree/${Math.floor(n / 100)}/${n}`, `${n}\n`.repeat(200)])),
    }),
  },
  lineinfile: {
    size: 50,
    unit: 'MB',
    project: (size) => ({
      ...play({ lineinfile: { path: './large', regexp: '^wanted=', line: 'wanted=yes' } }),
      large: lines((size * 1e6) / LINE_BYTES, (n) => `key${n}=`.padEnd(LINE_BYTES - 1, 'x')),
    }),
  },
};

/** The first run, which makes the changes, and the second. */
async function measure(project: Tree): Promise<number[]> {
  const cwd = mkdtempSync(join(tmpdir(), 'towline-bench-'));
  const args = [LAUNCHER, 'apply', '-i', 'hosts', '--as', 'h0', 'site.yml'];
  const run = (): Promise<unknown> => promisify(execFile)(process.execPath, args, { cwd, maxBuffer: 1 << 28 });
  try {
    writeTree(cwd, project);
    return [await timed(run), await timed(run)];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const { values, positionals } = parseArgs({
  options: { scale: { type: 'string', default: '1' } },
  allowPositionals: true,
});
for (const [name, job] of Object.entries(JOBS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for (const size of [job.size / 10, job.size].map((each) => each * Number(values.scale))) {
    const [first, second] = (await measure(job.project(size))).map((took) => (took / 1000).toFixed(2));
    show(`${name}, ${size} ${job.unit}`, `first run ${first} s, second ${second} s`);
  }
}
