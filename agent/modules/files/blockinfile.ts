import { compileRegex } from '#shared/python/regex.ts';
import { endedLines } from '#shared/text/lines.ts';
import { writeParams } from '../../module/file-params.ts';
import { defineModule } from '../../module/module.ts';
import { type Args, bool, choice, str } from '../../module/params.ts';
import { EditedFile, editParams } from './editing.ts';

const params = {
  ...editParams,
  state: choice('Whether the block should be there.', ['present', 'absent'], { default: 'present' }),
  block: str('The lines between the markers. With none, the block is removed.', { default: '', aliases: ['content'] }),
  marker: str('The line around the block.', { default: '# {mark} ANSIBLE MANAGED BLOCK' }),
  marker_begin: str('What `{mark}` is before the block.', { default: 'BEGIN' }),
  marker_end: str('What `{mark}` is after the block.', { default: 'END' }),
  insertafter: str('Put a new block after the last line that matches this, or at `EOF`.'),
  insertbefore: str('Put a new block before the last line that matches this, or at `BOF`.'),
  prepend_newline: bool('Keep a blank line before the block.', { default: false }),
  append_newline: bool('Keep a blank line after the block.', { default: false }),
  create: bool('Make the file if it is missing.', { default: false }),
  ...writeParams,
};

type Edit = Args<typeof params>;

function placeFor(lines: readonly string[], { insertafter, insertbefore }: Edit): number {
  if (insertbefore === 'BOF') return 0;
  const anchor = insertafter === 'EOF' ? undefined : (insertafter ?? insertbefore);
  if (anchor === undefined) return lines.length;
  const regex = compileRegex(anchor);
  const after = insertafter === undefined ? 0 : 1;
  // An anchor with the multi-line flag is sought in the whole text, and its first match counts.
  if (/^\(\?[a-z]*m[a-z]*\)/.test(anchor)) {
    const text = lines.join('');
    const match = regex.search(text);
    return match
      ? Math.min(text.slice(0, after ? match.end : match.start).split('\n').length - 1 + after, lines.length)
      : lines.length;
  }
  const index = lines.findLastIndex((line) => regex.test(line));
  return index < 0 ? lines.length : index + after;
}

function withBlock(lines: readonly string[], block: string, args: Edit): string {
  const [begin = '', end = ''] = [args.marker_begin, args.marker_end].map(
    (mark) => `${args.marker.replaceAll('{mark}', () => mark)}\n`,
  );
  const marks = [begin, end].map((marker) => lines.findLastIndex((line) => line === marker || `${line}\n` === marker));
  const found = Math.min(...marks) >= 0;
  if (!found && !block) return lines.join('');
  const start = found ? Math.min(...marks) : placeFor(lines, args);
  let head = lines.slice(0, start).join('');
  let tail = lines.slice(found ? Math.max(...marks) + 1 : start).join('');
  if (!block) return head + tail;
  if (head && !head.endsWith('\n')) head += '\n';
  if (args.prepend_newline && head && head !== '\n' && !head.endsWith('\n\n')) head += '\n';
  if (args.append_newline && tail && !tail.startsWith('\n')) tail = `\n${tail}`;
  return head + begin + (block.endsWith('\n') ? block : `${block}\n`) + end + tail;
}

export default defineModule({
  name: 'ansible.builtin.blockinfile',
  summary: 'Keep a block of lines, between two markers, in a file.',
  params,
  rules: { exclusive: [['insertbefore', 'insertafter']] },

  async *converge(args, host) {
    const file = new EditedFile(host, args.path, args.encoding);
    file.requireUnless(args.create);
    if (!file.exists && args.state === 'absent') return { msg: `File ${args.path} not present` };
    const block = args.state === 'present' ? args.block.replaceAll('\r\n', '\n') : '';
    const text = withBlock(endedLines(file.text), block, args);
    const did = !file.exists ? 'File created' : text === file.text ? '' : block ? 'Block inserted' : 'Block removed';
    const { msg, backupFile } = yield* file.save(text, did, args);
    return { msg, backup_file: backupFile };
  },
});
