import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { boot, playOf, stock } from './hosts.ts';

const NOTE = `#!/usr/bin/python
import getpass, os
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.wording import GREETING
module = AnsibleModule({'text': {'type': 'raw'}}, supports_check_mode=True)
module.exit_json(changed=True, diff={'before': 'old\\n', 'after': 'new\\n'},
                 said=[GREETING, module.params['text'], module.check_mode, getpass.getuser(), os.environ.get('EXTRA')])
`;

const PLAIN = NOTE.replace(/from ansible.module_utils.wording.*/, "GREETING = 'plain'");

let host: Awaited<ReturnType<typeof boot>>;

async function apply(tasks, options = '') {
  host.write('/root/site/site.yml', playOf(tasks));
  const { stdout, stderr } = await host.attempt(`cd /root/site; towline apply -c local -i h, site.yml ${options}`);
  return stdout + stderr;
}

const said = (expected) => ({ assert: { that: `got.said == ${expected}` } });

beforeAll(async () => {
  await stock('ansible-core');
  host = await boot('bridge');
  host.write('/root/site/towline.yml', 'python_modules: true\n');
  host.write('/root/site/library/note.py', NOTE);
  host.write('/root/site/module_utils/wording.py', "GREETING = 'hello'\n");
  host.write('/root/site/collections/ansible_collections/ns/coll/plugins/modules/note.py', NOTE);
  host.write('/root/site/library/plain.py', PLAIN);
  await host.sh('useradd ana');
});
afterAll(() => host?.down());

test('a host without ansible-core is told so, and a play can install it', async () => {
  expect(await apply([{ note: {} }])).toContain('this host has no ansible-core');
  expect(await apply([{ apt: { name: 'ansible-core', install_recommends: false } }])).toMatch(/changed=1 .*failed=0/);
});

test('arguments arrive unevaluated, with check mode, diff and the environment', async () => {
  const note = { note: { text: "{{ ['{{ 6 * 7 }}', '1', 2] }}" }, environment: { EXTRA: 'x' }, register: 'got' };
  const output = await apply(
    [note, said("['hello', ['{' ~ '{ 6 * 7 }' ~ '}', '1', 2], true, 'root', 'x']")],
    '--check --diff',
  );
  expect(output).toMatch(/ok=2 +changed=1 .*failed=0/);
  expect(output).toContain('-old\n+new\n');
});

test("a become_user runs a module from a project that only root can read, and the run's events mark it", async () => {
  const note = { 'ns.coll.note': { text: 'a' }, become: true, become_user: 'ana', register: 'got' };
  expect(await apply([note, said("['hello', 'a', false, 'ana', none]")])).toMatch(/ok=2 +changed=1 .*failed=0/);
  expect(await apply([{ note: {} }], '--json')).toMatch(/"bridged": ?true/);
});

test("a module that needs only ansible-core's own module_utils runs without the controller", async () => {
  await host.sh('mv /usr/bin/ansible /usr/bin/ansible.real; cp /usr/bin/false /usr/bin/ansible');
  onTestFinished(() => host.sh('mv /usr/bin/ansible.real /usr/bin/ansible'));
  const plain = {
    plain: { text: [1.5] },
    environment: { EXTRA: 'x' },
    become: true,
    become_user: 'ana',
    register: 'got',
  };
  const output = await apply([plain, said("['plain', [1.5], true, 'ana', 'x']")], '--check --diff');
  expect(output).toMatch(/ok=2 +changed=1 .*failed=0/);
  expect(output).toContain('-old\n+new\n');
  expect(await apply([{ plain: { wrong: 1 } }])).toContain('Unsupported parameters for (plain) module: wrong');
});

test('the arguments of a task with no_log stay out of the journal', async () => {
  const hidden = [
    { note: { text: 'hidden-1' }, no_log: true },
    { plain: { text: 'hidden-2' }, no_log: true },
  ];
  expect(await apply([...hidden, { plain: { text: 'shown' } }])).toMatch(/ok=3 .*failed=0/);
  const journal = await host.sh('journalctl --sync; journalctl');
  expect(journal).toContain('text=shown');
  expect(journal).not.toContain('hidden-');
});

test("a module's failure is its task's, and a name that Ansible lacks too is said to be unknown", async () => {
  const output = await apply([
    { note: { wrong: 1 }, ignore_errors: true },
    { 'no.such.module': {}, ignore_errors: true },
  ]);
  expect(output).toContain('Unsupported parameters for (note) module: wrong');
  expect(output).toContain("couldn't resolve module/action 'no.such.module'");
  expect(output).toMatch(/failed=1 .*ignored=1/);
});

test('an action plugin runs in place of a module that is only its documentation', async () => {
  host.write('/root/site/library/acted.py', "DOCUMENTATION = ''\n");
  host.write(
    '/root/site/action_plugins/acted.py',
    `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {'said': [self._task.args['text']]}
`,
  );
  expect(await apply([{ acted: { text: 'a' }, register: 'got' }, said("['a']")])).toMatch(/ok=2 .*failed=0/);
});

test('a compiled module needs no bridge', async () => {
  // cat prints the file of arguments, which is then its result.
  await host.sh('cp /usr/bin/cat /root/site/library/mirror');
  const tasks = [{ mirror: { said: [1], changed: true }, register: 'got' }, said('[1]')];
  expect(await apply(tasks)).toMatch(/ok=2 +changed=1 .*failed=0/);
});
