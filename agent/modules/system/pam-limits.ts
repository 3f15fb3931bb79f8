import { asBytes, asText, ended, joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, str } from '../../module/params.ts';

const ITEMS = `core data fsize memlock nofile rss stack cpu nproc as maxlogins maxsyslogins priority locks sigpending
  msgqueue nice rtprio chroot`.split(/\s+/);

const params = {
  domain: str('A user, `@group`, `*` or range of numbers.', { required: true }),
  limit_type: choice('Which limit: `-` is both.', ['hard', 'soft', '-'], { required: true }),
  limit_item: choice('What is limited.', ITEMS, { required: true }),
  value: str('A number, or `unlimited`.', { required: true }),
  use_min: bool("Keep the file's value if it is lower.", { default: false }),
  use_max: bool("Keep the file's value if it is higher.", { default: false }),
  comment: str('A comment at the end of the line.', { default: '' }),
  dest: str('The file.', { default: '/etc/security/limits.conf' }),
  backup: bool('Keep a dated copy of the old file beside it.', { default: false }),
};

/** The value as a number, by the rules of limits.conf(5). */
function amount(item: string, value: string): number {
  if (item === 'nice' || item === 'priority') {
    if (!/^-?\d+$/.test(value) || Number(value) < -20 || Number(value) > 19)
      fail(`${item} must be from -20 to 19, not '${value}'`);
  } else if (/^(unlimited|infinity|-1)$/.test(value)) return Number.POSITIVE_INFINITY;
  else if (!(item === 'chroot' ? /^\S+$/ : /^\d+$/).test(value))
    fail(`${item} must be a number or 'unlimited', not '${value}'`);
  return Number(value);
}

function chosen({ limit_item, value, use_min, use_max }: Args<typeof params>, old: string): string {
  if (use_min) return amount(limit_item, old) <= amount(limit_item, value) ? old : value;
  return use_max && amount(limit_item, old) >= amount(limit_item, value) ? old : value;
}

export default defineModule({
  name: 'community.general.pam_limits',
  summary: 'Keep a limit in limits.conf.',
  params,
  rules: { exclusive: [['use_min', 'use_max']] },

  async *converge(args, host) {
    amount(args.limit_item, args.value);
    if (/\s/.test(args.domain) || /[\r\n]/.test(args.comment)) fail('domain must be one word, and comment one line');
    const key = [asBytes(args.domain), args.limit_type, args.limit_item].join('\t');
    const format = (value: string, comment: string): string => `${key}\t${value}${comment && `\t#${comment}`}\n`;
    const file = host.realPath(args.dest);
    host.manages(file);
    const before = readLines(host, file) ?? [];

    let entry: string | undefined;
    let lines = before.map((line) => {
      const [setting = '', comment = ''] = line.replace(/\r?\n$/, '').split(/#(.*)/s);
      const fields = setting.match(/[^ \t]+/g) ?? [];
      const old = fields[3];
      if (old === undefined || fields.length > 4 || fields.slice(0, 3).join('\t') !== key) return line;
      const value = chosen(args, old);
      entry = value === old ? line : format(value, asBytes(args.comment) || comment);
      return entry;
    });
    if (entry === undefined) {
      entry = format(args.value, asBytes(args.comment));
      lines = [...lines.map(ended), entry];
    }
    const changed = lines.join('') !== before.join('');
    const { backupFile } = changed
      ? yield { kind: 'write', path: file, content: joinLines(lines), backup: args.backup }
      : {};
    return { msg: asText(entry), backup_file: backupFile };
  },
});
