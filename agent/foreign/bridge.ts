import { dirname, join } from 'node:path';
import { parseJson, toJson } from '#shared/python/json.ts';
import { Unsupported } from '#shared/source/error.ts';
import { dict } from '#shared/values/plain.ts';
import { type Dict, isDict, type Value } from '#shared/values/value.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { Invocation } from '../module/invocation.ts';
import { fail } from '../module/module.ts';

/** The arguments are evaluated already, and may hold a command's output: Ansible must not evaluate them again. */
function inert(value: Value): Value {
  if (typeof value === 'string') return /\{[{%#]|^#jinja2:/.test(value) ? dict({ __ansible_unsafe: value }) : value;
  if (Array.isArray(value)) return value.map(inert);
  return isDict(value) ? new Map([...value].map(([key, item]) => [key, inert(item)])) : value;
}

/** The result comes back through `debug`, which reads the same in every release of Ansible, unlike its callback API. */
function tasksFor({ module, args }: Invocation, interpreter: Value): Value {
  const vars = { ansible_python_interpreter: inert(interpreter) };
  return [
    dict({ [module]: inert(args), vars, register: 'answer', ignore_errors: true }),
    dict({ 'ansible.builtin.debug': { msg: 'towline-answer:{{ answer | to_json | b64encode }}' } }),
  ];
}

function settings({ foreign, secret = false }: Invocation, host: LocalHost): Record<string, string> {
  const installed = [join(host.env.HOME ?? '/root', '.ansible/collections'), '/usr/share/ansible/collections'];
  const paths = {
    ANSIBLE_LIBRARY: foreign?.libraries,
    ANSIBLE_MODULE_UTILS: foreign?.moduleUtils,
    ANSIBLE_ACTION_PLUGINS: foreign?.actionPlugins,
    ANSIBLE_COLLECTIONS_PATH: [...(foreign?.collections ?? []).map((root) => dirname(root)), ...installed],
  };
  return {
    LC_ALL: 'C.UTF-8',
    // The project's own ansible.cfg is for Towline: its inventory, callbacks and become settings do not belong here.
    ANSIBLE_CONFIG: host.stage('', 'ansible.cfg'),
    ANSIBLE_HOME: host.scratch(),
    ANSIBLE_REMOTE_TMP: host.scratch(),
    ANSIBLE_BECOME: 'false',
    ANSIBLE_NOCOLOR: 'true',
    ANSIBLE_LOAD_CALLBACK_PLUGINS: 'false',
    ANSIBLE_VARS_ENABLED: '',
    ANSIBLE_PIPELINING: 'true',
    // Otherwise a module writes its arguments to the system's log.
    ANSIBLE_NO_TARGET_SYSLOG: String(secret),
    ...Object.fromEntries(
      Object.entries(paths).flatMap(([name, folders]) => (folders?.length ? [[name, folders.join(':')]] : [])),
    ),
  };
}

/** Runs one Python module through the host's own ansible-core. Its arguments reach it in a private file. */
export async function runBridged(invocation: Invocation, host: LocalHost): Promise<Dict> {
  const { module, check, diff, task } = invocation;
  const ansible = host.which('ansible');
  if (!ansible)
    throw new Unsupported(`${module} is a Python module, and this host has no ansible-core to run it`, {
      hint: 'Install it in an earlier task.',
    });
  const tasks = tasksFor(invocation, (await task.variable('ansible_python_interpreter')) ?? 'auto_silent');
  const argv = [
    ...[ansible, 'localhost', '--inventory', 'localhost,', '--connection', 'local', '--playbook-dir', process.cwd()],
    ...['--module-name', 'ansible.builtin.include_tasks', '--args', host.stage(toJson(tasks), 'tasks.json')],
    ...(check ? ['--check'] : []),
    ...(diff ? ['--diff'] : []),
  ];
  const { rc, stdout, stderr } = await host.query({ argv, env: settings(invocation, host) }, { opaque: true });
  const encoded = [...stdout.matchAll(/^ *"msg": "towline-answer:([\w+/=]+)"/gm)].at(-1)?.[1];
  const answer = encoded && parseJson(Buffer.from(encoded, 'base64').toString());
  if (!isDict(answer)) {
    // What follows the first line quotes the task, and so its arguments.
    const reason = /^(?:\[ERROR\]:|ERROR!) (.*)/m.exec(`${stderr}\n${stdout}`)?.[1] ?? stderr.trim();
    if (reason.includes("couldn't resolve module"))
      throw new Unsupported(`couldn't resolve module/action '${module}'`, {
        hint: "Neither the project nor the host's Ansible has it.",
      });
    return fail(`The host's ansible-core could not run ${module}: ${reason}`, { rc });
  }
  const facts = answer.get('ansible_facts');
  if (isDict(facts) && facts.delete('discovered_interpreter_python') && facts.size === 0)
    answer.delete('ansible_facts');
  return answer;
}
