import { compileRegex } from '#shared/python/regex.ts';
import { writeParams } from '../../module/file-params.ts';
import { defineModule } from '../../module/module.ts';
import { str } from '../../module/params.ts';
import { EditedFile, editParams } from './editing.ts';

/** The start and end of what lies between the two patterns. Nothing if one of them does not match. */
function section(text: string, after: string | undefined, before: string | undefined): [number, number] | undefined {
  if (!after && !before) return [0, text.length];
  // Alone, `before` means its last match. Anchoring that search keeps it linear when there is none.
  const pattern = after
    ? `(?P<lead>${after})(?P<part>.*${before ? '?' : ''})${before ?? ''}`
    : `(?P<lead>\\A)(?P<part>.*)${before}`;
  const flags = /\(\?[aimsux]+\)/g;
  const match = compileRegex((pattern.match(flags)?.join('') ?? '') + pattern.replace(flags, ''), {
    dotAll: true,
  }).search(text);
  const start = match && match.start + (match.group('lead')?.length ?? 0);
  return start === undefined ? undefined : [start, start + (match?.group('part')?.length ?? 0)];
}

export default defineModule({
  name: 'ansible.builtin.replace',
  summary: 'Replace every match of a regular expression in a file.',
  params: {
    ...editParams,
    regexp: str('What to replace. `^` and `$` match at each line.', { required: true }),
    replace: str('What takes its place. It may use groups, as `\\1` or `\\g<name>`.', { default: '' }),
    after: str('Only replace after the first match of this.'),
    before: str('Only replace before a match of this.'),
    ...writeParams,
  },

  async *converge(args, host) {
    const file = new EditedFile(host, args.path, args.encoding);
    file.requireUnless(false);
    const bounds = section(file.text, args.after, args.before);
    if (!bounds) return { rc: 0, msg: "'after' or 'before' did not match" };
    const [start, end] = bounds;
    const { text, count } = compileRegex(args.regexp, { multiline: true }).sub(
      args.replace,
      file.text.slice(start, end),
    );
    const edited = file.text.slice(0, start) + text + file.text.slice(end);
    const did = edited === file.text ? '' : `${count} replacements made`;
    const { msg, backupFile } = yield* file.save(edited, did, { ...args, diff: 'content' });
    return { rc: 0, msg, backup_file: backupFile };
  },
});
