import type { Dict } from '#shared/values/value.ts';
import type { Run } from '../executor/state.ts';
import { str, strings } from '../module/params.ts';
import { defineAction } from './action.ts';

function edit(run: Run, change: Run['inventoryEdits'][number]): void {
  change(run.scopes.inventory);
  run.inventoryEdits.push(change);
}

export const groupBy = defineAction({
  name: 'ansible.builtin.group_by',
  summary: 'Put this host in a group, for the rest of the run.',
  params: {
    key: str("The group's name.", { required: true }),
    parents: strings('The groups above it.', { default: ['all'] }),
  },
  perform({ key, parents }, { run, host }) {
    const [group = key, ...above] = [key, ...parents].map((name) => name.replaceAll(' ', '-'));
    const { inventory } = run.scopes;
    const changed = !inventory.groups.get(group)?.includes(host);
    // A host that a refreshed inventory has lost does not come back with its group.
    edit(run, (current) => current.match(host).length > 0 && current.addToGroup(host, group, above));
    return { result: { changed, add_group: group, parent_groups: above } };
  },
});

const HOST_KEYS = ['name', 'host', 'hostname', 'groups', 'group', 'groupname'];

export const addHost = defineAction({
  name: 'ansible.builtin.add_host',
  summary: 'Add a host to the inventory, for the rest of the run. Each other key is a variable of that host.',
  params: {
    name: str("The host's name, with `:PORT` if needed.", { required: true, aliases: ['host', 'hostname'] }),
    groups: strings('Its groups.', { default: [], aliases: ['group', 'groupname'] }),
  },
  open: true,
  once: true,
  perform(args, { run, given, evaluation }) {
    const [, name = args.name, port] = /^([^:]+):(\d+)$/.exec(args.name) ?? [];
    const groups = args.groups.map((group) => group.trim()).filter(Boolean);
    const variables: Dict = new Map([...given].filter(([key]) => !HOST_KEYS.includes(String(key))));
    if (port) variables.set('ansible_ssh_port', BigInt(port));
    const { inventory } = run.scopes;
    const before = run.scopes.ladder(undefined, name);
    const changed =
      !inventory.has(name) ||
      groups.some((group) => !inventory.groups.get(group)?.includes(name)) ||
      [...variables].some(([key, value]) => before.get(String(key)) !== value);
    edit(run, (current) => current.addHost(name, groups, evaluation.keep(variables)));
    return { result: { changed, add_host: { host_name: name, groups, host_vars: variables } } };
  },
});
