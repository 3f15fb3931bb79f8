import { basename, join } from 'node:path';
import { asBytes, asText } from '../../module/lines.ts';
import { defineModule, fail, type Result } from '../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../module/params.ts';
import { spooledCrontab, systemCrontab, userCrontab } from './crontab/storage.ts';

const MARKER = '#Ansible: ';

const params = {
  name: str("What marks the job in the crontab, or with `env` the variable's name.", { required: true }),
  job: str("The command, or with `env` the variable's value.", { aliases: ['value'] }),
  state: choice('Whether it should be in the crontab.', ['present', 'absent'], { default: 'present' }),
  user: str('Whose crontab it is, or with `cron_file` who runs the job.'),
  cron_file: path("A file to use in place of a user's crontab, from /etc/cron.d."),
  minute: str('The minutes at which it runs.', { default: '*' }),
  hour: str('The hours in which it runs.', { default: '*' }),
  day: str('The days of the month on which it runs.', { default: '*', aliases: ['dom'] }),
  month: str('The months in which it runs.', { default: '*' }),
  weekday: str('The days of the week on which it runs.', { default: '*', aliases: ['dow'] }),
  special_time: choice('A named time in place of the five fields.', [
    'annually',
    'daily',
    'hourly',
    'monthly',
    'reboot',
    'weekly',
    'yearly',
  ]),
  disabled: bool('Keep the job as a comment.', { default: false }),
  env: bool('Manage a variable, not a job.', { default: false }),
  insertafter: str('The variable that a new one follows. Otherwise it comes first.'),
  insertbefore: str('The variable that a new one precedes.'),
  backup: bool('Keep a copy of the old crontab in /tmp.', { default: false }),
};
type Arguments = Args<typeof params>;

function jobLine(args: Arguments): string {
  const fields = [args.minute, args.hour, args.day, args.month, args.weekday];
  if (args.special_time && fields.some((field) => field !== '*'))
    fail('You must specify time and date fields or special time.');
  const time = args.special_time ? `@${args.special_time}` : fields.join(' ');
  const job = args.job?.replace(/^[\r\n]+|[\r\n]+$/g, '');
  return asBytes(`${args.disabled ? '#' : ''}${time} ${args.cron_file ? `${args.user} ` : ''}${job}`);
}

function withJob(lines: readonly string[], args: Arguments): string[] {
  const marker = MARKER + asBytes(args.name);
  const job = args.state === 'present' ? jobLine(args).split('\n') : undefined;
  if (!lines.includes(marker)) {
    if (!job) return [...lines];
    // A job that was there before it had a name is given one, and does not run twice.
    const unnamed = lines.findIndex((line, at) => line === job.join('\n') && !lines[at - 1]?.startsWith(MARKER));
    return unnamed < 0 ? [...lines, marker, ...job] : lines.toSpliced(unnamed, 0, marker);
  }
  const edited: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line !== marker) edited.push(line);
    else {
      if (job) edited.push(marker, ...job);
      if (job?.every((part, offset) => lines[at + 1 + offset] === part)) at += job.length;
      else if (!lines[at + 1]?.startsWith(MARKER)) at++;
    }
  }
  return edited;
}

function withVariable(lines: readonly string[], { name, job, state, insertafter, insertbefore }: Arguments): string[] {
  if (name.includes(' ')) fail('Invalid name for environment variable');
  const sets =
    (variable: string) =>
    (line: string): boolean =>
      line.startsWith(`${asBytes(variable)}=`);
  if (state === 'absent') return lines.filter((line) => !sets(name)(line));
  const declaration = asBytes(`${name}="${job}"`);
  if (lines.some(sets(name))) return lines.map((line) => (sets(name)(line) ? declaration : line));
  const neighbour = insertafter ?? insertbefore;
  const at = neighbour === undefined ? 0 : lines.findIndex(sets(neighbour));
  if (at < 0) fail(`Variable named '${neighbour}' not found.`);
  return lines.toSpliced(insertafter === undefined ? at : at + 1, 0, declaration);
}

function render(lines: readonly string[]): string {
  return lines.length === 0 ? '' : `${lines.join('\n').replace(/[\r\n]+$/, '')}\n`;
}

function edit(text: string, args: Arguments): { lines: string[]; changed: boolean } {
  const before = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  const lines = args.env ? withVariable(before, args) : withJob(before, args);
  // cron ignores a last line that has no end.
  return { lines, changed: lines.join('\n') !== before.join('\n') || /[^\n]$/.test(text) };
}

function contents(lines: readonly string[]): Result {
  return {
    jobs: lines.filter((line) => line.startsWith(MARKER)).map((line) => asText(line.slice(MARKER.length))),
    envs: lines.filter((line) => /^\S+=/.test(line)).map((line) => asText(line.slice(0, line.indexOf('=')))),
  };
}

export default defineModule({
  name: 'ansible.builtin.cron',
  summary: 'Keep a job or a variable in a crontab.',
  params,
  rules: { exclusive: [['insertafter', 'insertbefore']] },

  async *converge(args, host, task) {
    const { cron_file, state } = args;
    if (state === 'present' && args.job === undefined)
      fail("You must specify 'job' to install a new cron job or variable");
    if (state === 'present' && !args.env && (args.insertafter || args.insertbefore))
      fail('Insertafter and insertbefore parameters are valid only with env=yes');
    if (state === 'present' && cron_file && !args.user)
      fail('To use cron_file=... parameter you must specify user=... as well');
    if (/[\r\n]/.test(args.name)) fail('name cannot hold a line break');
    if (/[\r\n]/.test(args.job?.trim() ?? '')) task.warn('cron reads each line of this job as an entry of its own.');
    if (cron_file && !/^[\w-]+$/.test(basename(cron_file)))
      task.warn(`cron may pass over '${basename(cron_file)}': use only letters, digits, '_' and '-' in the name.`);

    const spooled = cron_file ? undefined : await spooledCrontab(host, args.user);
    const proof = spooled === undefined ? undefined : edit(spooled, args);
    if (proof && !proof.changed) return contents(proof.lines);

    const crontab = cron_file ? systemCrontab(host, cron_file) : await userCrontab(host, args.user);
    const { lines, changed } = edit(crontab.text, args);
    const backup =
      changed && args.backup && join(host.env.TMPDIR ?? '/tmp', `crontab${crypto.randomUUID().slice(0, 8)}`);
    if (backup) {
      const content = Buffer.from(crontab.text, 'latin1');
      yield { kind: 'write', path: backup, content, attributes: { mode: 0o600 }, diff: false };
    }
    if (changed) yield* crontab.replace(render(lines));
    return {
      ...contents(lines),
      cron_file,
      state: cron_file && changed && lines.length === 0 ? state : undefined,
      backup_file: backup && host.exists(backup) ? backup : undefined,
    };
  },
});
