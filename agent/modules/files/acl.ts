import { basename, dirname, join } from 'node:path';
import { Unsupported } from '#shared/source/error.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';

const INHERITED = /^d(efault)?:/;

const params = {
  path: path('The file or folder.', { required: true, aliases: ['name'] }),
  state: choice('`query` only tells.', ['query', 'present', 'absent'], { default: 'query' }),
  etype: choice('Whom the entry is for.', ['user', 'group', 'mask', 'other']),
  entity: str('The user or group.', { default: '' }),
  permissions: str('Any of `r`, `w`, `x` and `X`.'),
  entry: str('The three in one, as `user:ana:rw`.'),
  default: bool("The entry is for what is made in the folder, and not the folder's own.", { default: false }),
  recursive: bool('For all that the folder holds too.', { default: false, aliases: ['recurse'] }),
  follow: bool('Follow links.', { default: true }),
  recalculate_mask: choice('Whether the mask is worked out again.', ['default', 'mask', 'no_mask'], {
    default: 'default',
  }),
  use_nfsv4_acls: bool('NFSv4 ACLs are not supported.', { default: false }),
};

function entryOf(args: Args<typeof params>): string {
  const { state, entry, etype, entity, permissions } = args;
  if (entry && (etype || entity || permissions))
    fail("'entry' cannot be given along with 'etype', 'entity' or 'permissions'");
  const text = entry?.replace(INHERITED, '') ?? [etype, entity, ...(permissions ? [permissions] : [])].join(':');
  const parts = text.split(':');
  if (state === 'present' && (parts.length !== 3 || !parts[0])) fail('state present needs an etype and permissions');
  if (state === 'absent' && (parts.length !== 2 || !parts[0]))
    fail('state absent needs an etype and an entity, and takes no permissions');
  return text;
}

export default defineModule({
  name: 'ansible.posix.acl',
  summary: 'Manage one entry of a POSIX ACL.',
  params,

  async *converge(args, host) {
    const { state } = args;
    if (args.use_nfsv4_acls)
      throw new Unsupported('NFSv4 ACLs are not supported. Run nfs4_setfacl with the command module.');
    if (!host.exists(args.path)) fail('Path not found or not accessible.');
    const path = args.follow ? host.realPath(args.path) : join(host.realPath(dirname(args.path)), basename(args.path));
    const scope = [...(args.recursive ? ['--recursive'] : []), ...(args.follow ? [] : ['--physical'])];
    const inherited = args.default || INHERITED.test(args.entry ?? '');
    let msg = 'current acl';
    if (state !== 'query') {
      const entry = entryOf(args);
      const mask = { default: [], mask: ['--mask'], no_mask: ['--no-mask'] }[args.recalculate_mask];
      const words = [
        ...scope,
        ...mask,
        ...(inherited ? ['--default'] : []),
        state === 'present' ? '-m' : '-x',
        entry,
        path,
      ];
      const setfacl = program(host, 'setfacl');
      // For each file `--test` prints the two lists that it would have, with a star for one that would stay.
      const trial = await ask(host, [setfacl, '--test', ...words]);
      host.manages(path);
      if (trial.split('\n').some((line) => line && !line.endsWith('*,*'))) yield* run([setfacl, ...words]);
      msg = `${entry} is ${state}`;
    }
    const listed = await ask(host, [
      program(host, 'getfacl'),
      ...scope,
      ...(inherited ? ['--default'] : []),
      '--omit-header',
      '--absolute-names',
      path,
    ]);
    const acl = listed.trimEnd().split('\n');
    return { msg, acl: listed.trim() ? acl : [] };
  },
});
