import { stateDiff } from '../../driver/diff.ts';
import { ensureFile } from '../../module/ensure.ts';
import { asBytes, asText, ended, joinLines, readLines } from '../../module/lines.ts';
import { defineModule } from '../../module/module.ts';
import { choice, str } from '../../module/params.ts';

function listing(lines: readonly string[]): { lines: string[] } {
  return { lines: lines.map((line) => asText(line).trimEnd()) };
}

export default defineModule({
  name: 'community.general.kernel_blacklist',
  summary: 'Keep a kernel module from loading by itself.',
  params: {
    name: str('The module.', { required: true }),
    state: choice('Whether it is on the list.', ['present', 'absent'], { default: 'present' }),
    blacklist_file: str('The list.', { default: '/etc/modprobe.d/blacklist-ansible.conf' }),
  },

  async *converge({ name, state, blacklist_file: filename }, host) {
    const entry = asBytes(`blacklist ${name}`);
    const lines = readLines(host, filename) ?? [];
    const others = lines.filter((line) => line.trim().replace(/\s+/, ' ') !== entry);
    const isListed = others.length < lines.length;
    const wanted = state === 'absent' ? others : isListed ? lines : [...lines, entry].map(ended);
    const [before, after] = [listing(lines), listing(wanted)];
    yield* ensureFile(host, filename, joinLines(wanted), { diff: stateDiff({ before, after }) });
    return { name, state, filename, ...after, is_blacklisted: state === 'present' };
  },
});
