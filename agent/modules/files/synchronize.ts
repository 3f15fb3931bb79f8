import { basename, dirname, join, resolve } from 'node:path';
import { quote } from '#shared/python/shlex.ts';
import { Unsupported } from '#shared/source/error.ts';
import { defineModule } from '../../module/module.ts';
import { type Args, bool, choice, int, listOf, path, str, strings } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';

const NO_CONNECTION = 'Has no effect, since there is no connection.';
const MARK = '<<CHANGED>>';

const params = {
  src: path('What to copy: a path of the project, or an absolute one. With `/` at its end, what it holds.', {
    required: true,
  }),
  dest: path('Where it goes.', { required: true }),
  mode: choice("`pull` takes `src` as the host's.", ['push', 'pull'], { default: 'push' }),
  archive: bool('The default of the next six.', { default: true }),
  recursive: bool('Copy the folders below too.'),
  links: bool('Copy links as links.'),
  perms: bool('Keep permissions.'),
  times: bool('Keep times.'),
  owner: bool('Keep owners.'),
  group: bool('Keep groups.'),
  delete: bool('Delete from `dest` what `src` does not have.', { default: false }),
  checksum: bool('Compare contents, and not sizes and times.', { default: false }),
  existing_only: bool('Make no new files.', { default: false }),
  copy_links: bool('Copy what links lead to.', { default: false }),
  dirs: bool('Copy folders without what they hold.', { default: false }),
  partial: bool('Keep a file that was cut short.', { default: false }),
  delay_updates: bool('Put all files in place at the end.', { default: true }),
  link_dest: listOf(path('Folders with files to hard-link to, where they are the same.'), { default: [] }),
  rsync_opts: strings('More options for rsync.', { default: [] }),
  rsync_timeout: int('Seconds without progress after which rsync gives up.', { default: 0 }),
  compress: bool(NO_CONNECTION),
  rsync_path: str(NO_CONNECTION),
  dest_port: int(NO_CONNECTION),
  private_key: path(NO_CONNECTION),
  set_remote_user: bool(NO_CONNECTION),
  use_ssh_args: bool(NO_CONNECTION),
  ssh_connection_multiplexing: bool(NO_CONNECTION),
  verify_host: bool(NO_CONNECTION),
};

function optionsOf(args: Args<typeof params>): string[] {
  const switches = {
    'delay-updates': args.delay_updates,
    'delete-after': args.delete,
    existing: args.existing_only,
    checksum: args.checksum,
    'copy-links': args.copy_links,
    archive: args.archive,
    dirs: args.dirs,
    partial: args.partial,
    'hard-links': args.link_dest.length > 0,
  };
  const kept = (['recursive', 'links', 'perms', 'times', 'owner', 'group'] as const).filter(
    (name) => args[name] === !args.archive,
  );
  return [
    '-F',
    ...Object.entries(switches).flatMap(([name, on]) => (on ? `--${name}` : [])),
    ...kept.map((name) => (args.archive ? `--no-${name}` : `--${name}`)),
    ...(args.rsync_timeout ? [`--timeout=${args.rsync_timeout}`] : []),
    ...args.link_dest.map((folder) => `--link-dest=${resolve(folder)}`),
    ...args.rsync_opts.filter(Boolean),
    `--out-format=${MARK}%i %n%L`,
  ];
}

export default defineModule({
  name: 'ansible.posix.synchronize',
  summary: 'Copy a tree with rsync, from the project or within the host.',
  notes: ['It does not reach other machines.'],
  params,

  async *converge(args, host, task) {
    const { src, dest } = args;
    const remote = [src, dest].find((path) => /^[^/]*:/.test(path));
    if (remote)
      throw new Unsupported(
        `synchronize does not reach other machines, and ${remote} is on one. Run rsync with the command module.`,
      );
    const ending = (path: string): string => /\/\.?$/.exec(path)?.[0] ?? '';
    const found = args.mode === 'pull' || src.startsWith('/') ? src : await task.find('files', src);
    const source = ending(src)
      ? host.realPath(found) + ending(src)
      : join(host.realPath(dirname(found)), basename(found));
    const argv = [program(host, 'rsync'), ...optionsOf(args), source, host.realPath(dest) + ending(dest)];
    let output = await ask(host, argv.toSpliced(1, 0, '--dry-run'));
    if (output.includes(MARK))
      output = (yield* run(argv, { diff: { prepared: output.replaceAll(MARK, '') } }))?.stdout ?? output;
    const msg = output.replaceAll(MARK, '');
    return { rc: 0, cmd: argv.map(quote).join(' '), msg, stdout_lines: msg.split('\n').filter(Boolean) };
  },
});
