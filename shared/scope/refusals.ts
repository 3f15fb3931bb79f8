import type { Task } from '../playbook/model.ts';
import { sourceOf, Withheld } from '../values/value.ts';
import { placeName } from './placement.ts';

// What a host is told when it reaches for something that it was not sent. `towline check` says the same beforehand.

const CONNECTIONS = 'ssh|paramiko|libssh|winrm|psrp|httpapi|netconf|kubectl|oc|aws_ssm|vmware|vmware_tools';
const BECOMES = 'become|sudo|su|doas|runas|dzdo|enable|ksu|machinectl|pbrun|pfexec|pmrun|sesu';
const CREDENTIALS = 'pass(word)?|private_key(_passphrase|_password)?';
const TOKENS = '(session_)?token|(api|session|secret_access)_key';

/** Variables that only a controller needs, to log in or become another user. */
export const CONNECTION_SECRET: RegExp = new RegExp(
  `^ansible_(((${CONNECTIONS}|${BECOMES})_)?(${CREDENTIALS})|(${CONNECTIONS})_(${TOKENS}))$`,
);

/** Of the names that start with `ansible_`, these are set by the project or the run. All others are facts. */
const NOT_FACTS =
  /^ansible_(host$|user$|port$|ssh_(?!host_key)|connection$|become|password$|python_interpreter$|managed$|version$|role_|parent_role_|collection_name$|search_path$|run_tags$|skip_tags$|config_file$|inventory_sources$)/;

export function isFactName(name: string): boolean {
  return name.startsWith('ansible_') && !NOT_FACTS.test(name);
}

function grant(fields: string): string {
  return `To allow it, add to towline.yml: grants: [{to: HOSTS, ${fields}}]`;
}

export function connectionSecret(name: string): Withheld {
  return new Withheld(
    `'${name}' is a connection password, and hosts never receive those`,
    'If a task needs its value, give that a variable of its own.',
  );
}

export function unreachedSecret(name: string): Withheld {
  return new Withheld(
    `the secret '${name}' was not sent to this host, because nothing that it runs names it`,
    grant(`secrets: [${name}]`),
  );
}

export function guessedGroupSecret(name: string): Withheld {
  return new Withheld(
    `the secret '${name}' of a group that only group_by on the host can choose is not sent`,
    grant(`secrets: [${name}]`),
  );
}

export function unsentFile(path: string): Withheld {
  return new Withheld(`${path} was not sent to this host`, grant(`files: [${path}]`));
}

export function undeclaredInput(kind: 'env' | 'files', name: string): Withheld {
  const what = kind === 'env' ? `the environment variable ${name}` : `${name}, outside the project,`;
  return new Withheld(
    `${what} would be read on a controller`,
    `To capture it at publish, add to towline.yml: inputs: {${kind}: [${name}]}`,
  );
}

/** The command is left out wherever it may hold a secret. */
export function unlistedPipe(command?: string): Withheld {
  return new Withheld(
    "lookup('pipe') would run on a controller",
    `To run it on each host, add to towline.yml: pipes: [${command === undefined ? 'COMMAND' : JSON.stringify(command)}]`,
  );
}

export function unmadePassword(): Withheld {
  const hint =
    "Name the file with inventory variables, such as inventory_hostname, and not with facts or a task's result.";
  return new Withheld("the server cannot make this lookup('password'), because only the host knows its path", hint);
}

export function unnamedPeerKey(peer: string, key: string | undefined): Withheld {
  const what = key === undefined ? `all of hostvars['${peer}'] is` : `hostvars['${peer}'].${key} is`;
  return new Withheld(
    `${what} not sent to this host: only keys that the project spells out are`,
    grant(`from: ${peer}, variables: ['${key ?? '*'}']`),
  );
}

export function peerSecret(peer: string, key: string): Withheld {
  return new Withheld(`hostvars['${peer}'].${key} is another host's secret`, grant(`from: ${peer}, secrets: [${key}]`));
}

export function unexported(peer: string, key: string): Withheld {
  return new Withheld(
    `'${key}' is set while ${peer} runs, and is not shared`,
    `To share it, add to towline.yml: exports: [${key}]`,
  );
}

export function moduleFact(peer: string, key: string): Withheld {
  return new Withheld(
    `the fact '${key}' comes from a task that ${peer} runs, and is not shared`,
    'To share it, give what is needed of it a name with set_fact, and add to towline.yml: exports: [NAME]',
  );
}

export function waitingFor(peer: string): Withheld {
  return new Withheld(`waiting for ${peer}`, `This host goes on when ${peer} has joined and reported.`, peer);
}

export function controllerTask(task: Task, root: string): { message: string; hint: string } {
  const name = JSON.stringify(sourceOf(task.keywords.get('name')) ?? placeName(task.at, root));
  return {
    message: 'this task is meant for a controller, and each host would run it for itself',
    hint: `If that is right, add to towline.yml: delegate_locally: [${name}]`,
  };
}

export function foreignDelegate(delegate: string): { message: string; hint: string } {
  return {
    message: `a host cannot delegate a task to ${delegate}`,
    hint: 'Move the task to a play for that host. It can read this one through hostvars.',
  };
}

export const ADD_HOST = {
  message: "add_host cannot change a fleet's inventory",
  hint: 'Put the host in the inventory, or in an inventory script, and publish again.',
};

export const PROMPT = {
  message: 'nobody can answer a prompt on a host',
  hint: "Give it a default, or the value with 'towline publish -e'.",
};
