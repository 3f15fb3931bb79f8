import { dirname } from 'node:path';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, int, path } from '../../module/params.ts';
import { projectFile } from '../../module/project-file.ts';
import { ask, program, run } from '../../module/run.ts';
import { showsPatch } from './patched.ts';

export default defineModule({
  name: 'ansible.posix.patch',
  summary: 'Apply a patch, or take it back.',
  notes: ['A patch that does not fit as a whole changes nothing.'],
  params: {
    src: path('The patch.', { required: true, aliases: ['patchfile'] }),
    remote_src: bool("`src` is on the host, and not the project's.", { default: false }),
    dest: path('The file to patch. With none, the patch names its files.', { aliases: ['originalfile'] }),
    basedir: path("The folder that the patch's names start from."),
    strip: int('How many leading folders to drop from those names.', { default: 0 }),
    state: choice('Whether it should be applied.', ['present', 'absent'], { default: 'present' }),
    backup: bool('Keep numbered copies of the old files.', { default: false }),
    binary: bool('Take line ends as they are.', { default: false }),
    ignore_whitespace: bool('Let runs of blanks match each other.', { default: false }),
  },
  rules: { oneOf: [['dest', 'basedir']] },

  async *converge(args, host, task) {
    const source = args.remote_src ? args.src : await projectFile(host, task, args.src);
    if (!host.stat(source)?.isFile()) fail(`src ${args.src} does not exist`);
    const dest = args.dest && host.realPath(args.dest);
    const folder = args.basedir ? host.realPath(args.basedir) : dirname(dest ?? '');
    for (const needed of [folder, dest]) if (needed && !host.exists(needed)) fail(`${needed} does not exist`);
    const reverse = args.state === 'absent';
    if (showsPatch(host, source, { folder, dest, strip: args.strip, reverse })) return {};
    const options = [...(args.binary ? ['--binary'] : []), ...(args.ignore_whitespace ? ['--ignore-whitespace'] : [])];
    const command = (reverse: boolean, ...more: string[]): string[] => [
      program(host, 'patch'),
      ...['--quiet', '--batch', '--forward', '--reject-file=-', `--strip=${args.strip}`, `--directory=${folder}`],
      ...options,
      ...(reverse ? ['--reverse'] : []),
      ...more,
      ...(dest ? [dest] : []),
    ];
    const input = { stdin: { file: source } };
    if ((await host.query({ argv: command(!reverse, '--dry-run'), ...input })).rc === 0) return {};
    await ask(host, command(reverse, '--dry-run'), input);
    yield* run(command(reverse, ...(args.backup ? ['--backup', '--version-control=numbered'] : [])), input);
    return {};
  },
});
