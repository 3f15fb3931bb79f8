import { bool, choice, mapping, type Spec, str } from '../module/params.ts';
import { defineAction } from './action.ts';

const APPLY = { apply: mapping('Keywords for the included tasks.') };
const FILE = { file: str('The file of tasks.', { required: true }) };
const ROLE = {
  name: str("The role's name or path.", { required: true, aliases: ['role'] }),
  tasks_from: str('The file under `tasks`, in place of `main`.'),
  vars_from: str('The file under `vars`, in place of `main`.'),
  defaults_from: str('The file under `defaults`, in place of `main`.'),
  handlers_from: str('The file under `handlers`, in place of `main`.'),
  public: bool("Show the role's variables to the rest of the play. An import does unless told not to."),
  allow_duplicates: bool('Run it even if it has run with the same parameters. It does unless told not to.'),
  rolespec_validate: bool("Check the role's argument spec. It does unless told not to."),
};

export const includeTasks = defineAction({
  name: 'ansible.builtin.include_tasks',
  summary: 'Run the tasks of a file that is chosen when this task is reached.',
  params: { ...FILE, ...APPLY },
  freeForm: 'file',
  unevaluated: ['apply'],
  perform: ({ file }) => ({ result: { include: file, include_args: {} } }),
});

export const includeRole = defineAction({
  name: 'ansible.builtin.include_role',
  summary: 'Run a role that is chosen when this task is reached.',
  params: { ...ROLE, ...APPLY },
  unevaluated: ['apply'],
  perform: (_, { given }) => ({ result: { include_args: given } }),
});

const META_PARAMS = {
  action: choice(
    'What to do.',
    [
      'flush_handlers',
      'end_host',
      'end_role',
      'end_batch',
      'end_play',
      'clear_facts',
      'clear_host_errors',
      'refresh_inventory',
      'reset_connection',
      'noop',
    ],
    { required: true },
  ),
};

export const META: Spec<typeof META_PARAMS> = {
  name: 'ansible.builtin.meta',
  summary: 'Steer the run itself.',
  params: META_PARAMS,
  freeForm: 'action',
};

/** What the loader does before the run. */
export const IMPORTS: readonly Spec[] = [
  { name: 'ansible.builtin.import_tasks', summary: 'Put the tasks of a file here.', params: FILE, freeForm: 'file' },
  { name: 'ansible.builtin.import_role', summary: 'Put a role here.', params: ROLE },
  { name: 'ansible.builtin.import_playbook', summary: 'Put the plays of another playbook here.', params: {} },
];
