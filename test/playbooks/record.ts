// Records what ansible-playbook, which must be on PATH, does with each case: node test/playbooks/record.ts [NAME...]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFiles } from '../support/towline.ts';
import { prepareRun, readCases, transcript } from './cases.ts';

const wanted = process.argv.slice(2);
for (const { name, files, runs, recording } of readCases()) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'towline-record-')));
  writeFiles(cwd, files);
  const texts = runs.map((run) => {
    const env = { ...process.env, ...prepareRun(run, cwd), ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3' };
    const { status, stdout, error } = spawnSync('ansible-playbook', run.args, { cwd, env, encoding: 'utf8' });
    if (error) throw error;
    return transcript({ code: status, stdout }, cwd);
  });
  writeFileSync(recording, texts.join('\n'));
  rmSync(cwd, { recursive: true });
}
