import { Document, YAMLMap } from 'yaml';
import { quote } from '#shared/python/shlex.ts';

/* One playbook serves Ansible and Towline alike. Its own steps are `raw`, which is quick under both. */

/** Where the cases run in a test host. */
export const HOME = '/srv/contract';
const SYSTEM = ['/etc', '/home', '/opt', '/usr/local', '/var/spool', '/var/lib/dpkg', '/root/.ssh'];

/** What differs from one run to the next, or is Ansible's own book-keeping. */
const VOLATILE = new Set(
  'diff invocation exception warnings deprecations start end delta elapsed atime mtime ctime inode dev'.split(' '),
);

function script({ given, probe, watch, contents }, system) {
  const watched = ['.', ...watch].join(' ');
  const files = `find ${watched} -type f 2>/dev/null`;
  return `
export LC_ALL=C; umask 022; dir=${HOME}/case
probe() { (\n${probe || ':'}\n) 2>&1 || true; }
fingerprint() { { find ${watched} ${system.join(' ')} -printf '%p %C@\\n' 2>/dev/null | sort; probe; } | cksum; }
case $1 in
given) rm -rf "$dir"; mkdir "$dir"; cd "$dir"; sh -ec ${quote(`dir=${HOME}/case project=${HOME}/project\n${given}`)} >&2 </dev/null || exit; fingerprint;;
checked) cd "$dir"; fingerprint;;
state) cd "$dir"
  find ${watched} ! -name . -printf '%p %M %u:%g %l\\n' 2>/dev/null | sort
  ${contents ? `${files} -size -20 | sort | xargs -rd '\\n' tail -vn+1 | cat -vT` : ''}
  ${contents ? `${files} -size +19 | sort | xargs -rd '\\n' sha256sum` : ''}
  probe;;
esac
`;
}

function tasksOf(item, index) {
  const step = (name) => ({
    raw: `sh ${HOME}/project/steps/${index}.sh ${name}`,
    register: name,
    ignore_errors: 'true',
  });
  const run = (name, keywords) => {
    const task = new YAMLMap();
    const fields = { name: `${index} ${name}`, [item.module]: item.args ?? {}, register: name, ignore_errors: 'true' };
    for (const [key, value] of Object.entries({ ...fields, ...keywords })) task.set(key, value);
    task.items.push(...(item.task?.items ?? []));
    return task;
  };
  // Field 11 counts the page faults of children that have ended, so it moves if and only if a process was run.
  const children = (name) => ({
    set_fact: { [name]: "{{ lookup('file', '/proc/self/stat').split(') ')[1].split()[8] }}" },
  });
  const seen = ['given', 'check', 'checked', 'result', 'state', 'before', 'again', 'after'];
  return [
    step('given'),
    run('check', { check_mode: 'true' }),
    step('checked'),
    run('result', { diff: 'true' }),
    step('state'),
    children('before'),
    run('again', {}),
    children('after'),
    { debug: { msg: `SEEN ${index} {{ {${seen.map((name) => `'${name}': ${name}`)}} | to_json | b64encode }}` } },
  ];
}

/** The files of a project that runs these cases. */
export function projectOf(cases, { confined }) {
  const tasks = cases.flatMap((item, index) => tasksOf(item, index));
  const play = {
    hosts: 'all',
    gather_facts: 'false',
    vars: { dir: `${HOME}/case`, project: `${HOME}/project` },
    tasks,
  };
  const system = confined ? [] : SYSTEM;
  return {
    ...Object.assign({}, ...cases.map((item) => item.project)),
    ...Object.fromEntries(cases.map((item, index) => [`steps/${index}.sh`, script(item, system)])),
    'site.yml': new Document([play], { schema: 'failsafe' }).toString({ lineWidth: 0 }),
  };
}

export const PLAYBOOK_ARGUMENTS = ['-c', 'local', '-i', 'localhost,', 'site.yml'];

function steady(text) {
  return text
    .replace(/\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~/g, '.BACKUP~')
    .replace(/\bj\d+\.\d+\b/g, 'JOB')
    .replace(/\bansible\.[a-z0-9_]{8}\b/g, 'ansible.RANDOM');
}

function resultOf(json) {
  const keep = (key, value) =>
    VOLATILE.has(key) || /ansible-(tmp|local)/.test(typeof value === 'string' ? value : '') ? undefined : value;
  return JSON.parse(steady(JSON.stringify(json, keep)));
}

function statusOf({ failed, skipped, changed }) {
  return failed ? 'failed' : skipped ? 'skipped' : changed ? 'changed' : 'ok';
}

/** What each case came to, by its index, from the playbook's output. */
export function observationsOf(output) {
  const diffs = new Map();
  for (const section of output.split(/^TASK \[/m)) {
    const [, index] = /^(\d+) result\]/.exec(section) ?? [];
    const lines = section.split('\n').filter((line) => /^(@@ |[+-](?![+-]{2} ))/.test(line));
    if (index)
      diffs.set(
        index,
        lines.map((line) => steady(line)),
      );
  }
  const observations = [];
  for (const [, index, encoded] of output.matchAll(/SEEN (\d+) ([\w+/=]+)/g)) {
    const { given, check, checked, result, state, before, again, after } = JSON.parse(atob(encoded));
    observations[index] = {
      setUp: given.rc === 0 ? '' : `'given' failed: ${given.stderr}`,
      checkWrote: given.stdout !== checked.stdout,
      startedProcess: before !== after,
      check: statusOf(check),
      status: statusOf(result),
      result: resultOf(result),
      diff: diffs.get(index) ?? [],
      state: steady(state.stdout).split('\n'),
      again: statusOf(again),
      messages: [check.msg, again.msg],
    };
  }
  return observations;
}
