import { basename, join } from 'node:path';
import { parseJson } from '#shared/python/json.ts';
import type { Dict } from '#shared/values/value.ts';
import { jobFolder } from '../../module/job-folder.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, str } from '../../module/params.ts';

export default defineModule({
  name: 'ansible.builtin.async_status',
  summary: 'Tell how a task that was left running with `poll: 0` is doing.',
  params: {
    jid: str("The task's `ansible_job_id`.", { required: true }),
    mode: choice('`cleanup` deletes the stored result.', ['status', 'cleanup'], { default: 'status' }),
  },

  async *converge({ jid, mode }, host, task) {
    const file = join(await jobFolder(task, host.env), basename(jid));
    const ended = { started: true, finished: true, stdout: '', stderr: '', ansible_job_id: jid, results_file: file };
    const stored = host.readText(file) ?? fail('could not find job', ended);
    if (mode === 'status') return { ...ended, ...Object.fromEntries(parseJson(stored) as Dict) };
    yield { kind: 'remove', path: file, incidental: true };
    return { ...ended, results_file: undefined, erased: file };
  },
});
