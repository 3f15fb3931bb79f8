import type { Config } from '../config/config.ts';
import { accumulated } from '../playbook/keywords.ts';
import type { Level } from '../playbook/model.ts';
import type { Raw, Scalar } from '../values/value.ts';
import type { Ladder } from './ladder.ts';
import type { Rung } from './layer.ts';

interface Connection {
  readonly config: Config;
  readonly host: string;
  readonly level: Level;
  /** All the other layers. */
  readonly given: Ladder;
}

type Default = (connection: Connection) => Raw | undefined;

function keyword({ level }: Connection, key: string): Raw | undefined {
  return accumulated(level, key).at(-1)?.raw;
}

/** Each of these has an older name with `ssh_` in it, and either name gives the other its value. */
function twins(suffix: string, otherwise?: Default): [string, Default][] {
  const [name, older] = [`ansible_${suffix}`, `ansible_ssh_${suffix}`];
  return [
    [name, (connection) => connection.given.get(older) ?? otherwise?.(connection)],
    [older, (connection) => connection.given.get(name) ?? otherwise?.(connection)],
  ];
}

const DEFAULTS = new Map<Scalar, Default>([
  ...twins('host', ({ host }) => host),
  ...twins('user', (connection) => keyword(connection, 'remote_user') ?? connection.config.text('DEFAULT_REMOTE_USER')),
  ...twins('port', (connection) => keyword(connection, 'port')),
  ...twins('private_key_file'),
  [
    'ansible_connection',
    (connection) => keyword(connection, 'connection') ?? connection.config.text('DEFAULT_TRANSPORT'),
  ],
  ['ansible_shell_executable', ({ config }) => config.text('DEFAULT_EXECUTABLE')],
  ['environment', ({ level }) => accumulated(level, 'environment').map(({ raw }) => raw)],
]);

/** What Ansible fills in from the connection when nothing else defines it. */
export function connectionDefaults(connection: Connection): Rung {
  return {
    name: 'connection defaults',
    values: { get: (name) => DEFAULTS.get(name)?.(connection), keys: () => DEFAULTS.keys() },
  };
}
