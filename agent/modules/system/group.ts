import { findGroup, type Group, localGroups } from '../../module/accounts.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, int, str } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';
import { checkField } from './accounts/records.ts';
import { option } from './options.ts';

export default defineModule({
  name: 'ansible.builtin.group',
  summary: 'Add, change or remove a group.',
  notes: ["Changes go through shadow's `groupadd`, `groupmod` and `groupdel`, also with `local`."],
  params: {
    name: str("The group's name.", { required: true }),
    state: choice('Whether it should exist.', ['present', 'absent'], { default: 'present' }),
    gid: int('Its number.'),
    gid_min: int('The lowest number to pick for a new group.'),
    gid_max: int('The highest number to pick for a new group.'),
    system: bool("Pick a new group's number from the system range.", { default: false }),
    non_unique: bool('Allow a `gid` that another group has.', { default: false }),
    force: bool("Remove it even if it is a user's primary group.", { default: false }),
    local: bool('Look only in /etc/group, not in a directory service.', { default: false }),
  },
  rules: { requiredIf: [['non_unique', true, ['gid']]] },

  async *converge(args, host) {
    const { name, state, gid } = args;
    checkField('name', name);
    const find = async (): Promise<Group | undefined> =>
      args.local ? localGroups(host).find((group) => group.name === name) : findGroup(host, name);
    const current = await find();
    const number = gid === undefined ? [] : ['-g', String(gid), ...option('-o', args.non_unique)];
    const tool = (tool: string, ...options: string[]): string[] => [program(host, tool), ...options, '--', name];
    if (args.force && args.local) fail('force cannot be used with local');

    if (state === 'absent') {
      if (current) yield* run(tool('groupdel', ...option('-f', args.force)));
    } else if (!current) {
      const range = [
        ...option('-K', args.gid_min !== undefined && `GID_MIN=${args.gid_min}`),
        ...option('-K', args.gid_max !== undefined && `GID_MAX=${args.gid_max}`),
      ];
      yield* run(tool('groupadd', ...number, ...option('-r', args.system), ...range));
    } else if (gid !== undefined && gid !== current.gid) yield* run(tool('groupmod', ...number));

    const group = await find();
    return { name, state, ...(group && { system: args.system, gid: group.gid }) };
  },
});
