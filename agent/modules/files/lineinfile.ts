import { compileRegex, type Match } from '#shared/python/regex.ts';
import { endedLines } from '#shared/text/lines.ts';
import { writeParams } from '../../module/file-params.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, str } from '../../module/params.ts';
import { EditedFile, editParams } from './editing.ts';

const params = {
  ...editParams,
  state: choice('Whether the line should be there.', ['present', 'absent'], { default: 'present' }),
  line: str('The line.', { aliases: ['value'] }),
  regexp: str('Replace the last line that matches this, or remove all that do.', { aliases: ['regex'] }),
  search_string: str('As `regexp`, for lines that hold this text.'),
  backrefs: bool('`line` may use the groups of `regexp`, and nothing is added if no line matches.', { default: false }),
  insertafter: str('Add the line after the last that matches this, or at `EOF`.'),
  insertbefore: str('Add the line before the last that matches this, or at `BOF`.'),
  firstmatch: bool('Go by the first match, and not the last.', { default: false }),
  create: bool('Make the file if it is missing.', { default: false }),
  ...writeParams,
};

type Edit = Args<typeof params>;

function bare(line: string): string {
  return line.endsWith('\n') ? line.slice(0, -1) : line;
}

function seeker({ regexp, search_string }: Edit): ((line: string) => Match | boolean) | undefined {
  if (regexp === undefined) return search_string === undefined ? undefined : (line) => line.includes(search_string);
  const regex = compileRegex(regexp);
  return (line) => regex.search(line) ?? false;
}

/** With nothing matched by `regexp`: the line itself if it is there, or else the place for it. */
function locate(
  lines: readonly string[],
  line: string,
  { insertafter, insertbefore, firstmatch }: Edit,
): { same: number; gap: number } {
  const anchor = insertafter || insertbefore;
  const regex = anchor && anchor !== 'BOF' && !(anchor === 'EOF' && insertafter) ? compileRegex(anchor) : undefined;
  let [same, gap] = [-1, anchor === 'BOF' ? 0 : lines.length];
  for (const [index, candidate] of lines.entries()) {
    if (bare(candidate) === line) same = index;
    else if (regex?.test(candidate)) {
      gap = insertafter ? index + 1 : index;
      // Ansible stops here too, and so does not see the line further down unless it is the very next.
      if (firstmatch) return { same: same < 0 && insertafter && bare(lines[gap] ?? '\0') === line ? gap : same, gap };
    }
  }
  return { same, gap };
}

/** Edits `lines`, and tells what it did. */
function putLine(lines: string[], line: string, args: Edit): string {
  const seek = seeker(args);
  const matched = !seek ? -1 : args.firstmatch ? lines.findIndex(seek) : lines.findLastIndex(seek);
  const { same, gap } = matched < 0 ? locate(lines, line, args) : { same: matched, gap: -1 };
  if (same >= 0) {
    const match = args.backrefs && matched >= 0 && seek?.(lines[same] ?? '');
    const wanted = `${bare(typeof match === 'object' ? match.expand(line) : line)}\n`;
    if (lines[same] === wanted) return '';
    lines[same] = wanted;
    return 'line replaced';
  }
  if (args.backrefs) return '';
  const unended = gap > 0 && !lines[gap - 1]?.endsWith('\n');
  lines.splice(gap, 0, `${unended ? '\n' : ''}${line}\n`);
  return 'line added';
}

export default defineModule({
  name: 'ansible.builtin.lineinfile',
  summary: 'Keep one line in a file, or out of it.',
  params,
  rules: {
    exclusive: [
      ['insertbefore', 'insertafter'],
      ['regexp', 'search_string'],
      ['backrefs', 'search_string'],
    ],
  },

  async *converge(args, host, task) {
    const { line, regexp, search_string } = args;
    if (regexp === '' || search_string === '')
      task.warn('An empty regexp or search_string matches every line of the file.');
    const file = new EditedFile(host, args.path, args.encoding);
    const lines = endedLines(file.text);
    if (args.state === 'present') {
      if (line === undefined) fail('line is required with state=present');
      if (args.backrefs && regexp === undefined) fail('regexp is required with backrefs=true');
      file.requireUnless(args.create);
      const did = putLine(lines, line, args);
      if (!did && !file.exists) return { msg: '', backup: '' };
      const { msg, backupFile = '' } = yield* file.save(did ? lines.join('') : file.text, did, args);
      return { msg, backup: backupFile };
    }
    if ((line ?? regexp ?? search_string) === undefined)
      fail('one of line, search_string, or regexp is required with state=absent');
    if (!file.exists) return { msg: 'file not present' };
    const unwanted = seeker(args) ?? ((candidate: string): boolean => bare(candidate) === line);
    const kept = lines.filter((candidate) => !unwanted(candidate));
    const found = lines.length - kept.length;
    const { msg, backupFile = '' } = yield* file.save(kept.join(''), found ? `${found} line(s) removed` : '', args);
    return { found, msg, backup: backupFile };
  },
});
