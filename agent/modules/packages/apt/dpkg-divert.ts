import { stateDiff } from '../../../driver/diff.ts';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, path, str } from '../../../module/params.ts';
import { program, run } from '../../../module/run.ts';
import { option } from '../../system/options.ts';

type Diversion = {
  readonly path: string;
  readonly state: 'present' | 'absent';
  readonly divert: string | null;
  readonly holder: string | null;
};

/** dpkg keeps three lines for each: the path, where it goes, and the package, or `:` for none. */
function readDiversion(host: Host, path: string): Diversion {
  const records = (host.readText('/var/lib/dpkg/diversions') ?? '').matchAll(/(.*)\n(.*)\n(.*)\n/g);
  const [, , divert, holder] = [...records].find(([, from]) => from === path) ?? [];
  if (!divert || !holder) return { path, state: 'absent', divert: null, holder: null };
  return { path, state: 'present', divert, holder: holder === ':' ? 'LOCAL' : holder };
}

/** dpkg-divert never overwrites a file. */
async function* makeRoom(host: Host, from: string, to: string, force: boolean): Changes {
  if (from === to || !host.lstat(from) || !host.lstat(to)) return;
  if (!force) fail(`renaming ${from} would overwrite ${to}. To allow that, add force: true`);
  yield { kind: 'remove', path: to, diff: false };
}

export default defineModule({
  name: 'community.general.dpkg_divert',
  summary: "Have dpkg install a package's file under another name.",
  params: {
    path: path('The file.', { required: true }),
    state: choice('Whether it is diverted.', ['present', 'absent'], { default: 'present' }),
    divert: path('Where it goes. By default `.distrib` is added.'),
    holder: str('A package whose own copy is not diverted.'),
    rename: bool('Also move the file aside, or back.', { default: false }),
    force: bool('Let that overwrite a file.', { default: false }),
  },

  async *converge({ path, state, rename, force, ...args }, host) {
    const before = readDiversion(host, path);
    const divert = state === 'present' ? args.divert || `${path}.distrib` : null;
    const holder = state === 'present' ? args.holder || 'LOCAL' : null;
    const diversion = { path, state, divert, holder };
    if (before.divert === divert && before.holder === holder) return { diversion, commands: [], messages: [] };

    const tool = program(host, 'dpkg-divert');
    const [from, to] = [before.divert ?? path, divert ?? path];
    if (rename) yield* makeRoom(host, from, to, force);
    // A diversion cannot be edited. While it is replaced, the file at the path itself must stay where it is.
    const isReplaced = before.divert !== null && divert !== null;
    const renaming = rename && !isReplaced ? '--rename' : '--no-rename';
    const owner = holder === 'LOCAL' ? ['--local'] : ['--package', holder ?? ''];
    const steps = [
      ...(before.divert ? [[tool, renaming, '--remove', path]] : []),
      ...(divert ? [[tool, renaming, ...owner, ...option('--divert', args.divert || undefined), '--add', path]] : []),
    ];
    const messages: string[] = [];
    for (const argv of steps) {
      const diff = argv === steps[0] && stateDiff({ before, after: diversion });
      messages.push((yield* run(argv, { diff }))?.stdout.trimEnd() ?? '');
    }
    if (rename && isReplaced && from !== to && host.lstat(from))
      yield* run([program(host, 'mv'), '-T', '--', from, to]);
    return { diversion, commands: steps.map((argv) => argv.join(' ')), messages };
  },
});
