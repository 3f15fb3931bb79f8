import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { acquireRunLock } from '#agent/daemon/lock.ts';
import { localStage } from '#agent/executor/local-stage.ts';
import type { RunRequest } from '#agent/executor/run.ts';
import type { Stage } from '#agent/executor/stage.ts';
import type { RunOptions } from '#agent/executor/state.ts';
import { diskParseCache } from '#agent/project/parse-cache.ts';
import { Config } from '#shared/config/config.ts';
import type { Listener } from '#shared/events/events.ts';
import { VERSION } from '#shared/program.ts';
import { readSettingsFile } from '#shared/settings/file.ts';
import { TowlineError } from '#shared/source/error.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { isDict } from '#shared/values/value.ts';
import { jsonEvents } from './output/json-events.ts';
import { ask } from './prompt.ts';
import { readVaultKeys, repeated } from './vault-keys.ts';
import {
  addWorkspaceOptions,
  openWorkspace,
  printWarning,
  type Workspace,
  type WorkspaceOptions,
} from './workspace.ts';

/** The flags that `apply` and `run` share. */
export interface RunFlags extends WorkspaceOptions {
  readonly as?: string;
  readonly connection?: string;
  readonly limit?: string;
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly verbose: number;
  readonly json?: boolean;
  readonly user?: string;
  readonly become?: boolean;
  readonly becomeUser?: string;
  readonly becomeMethod?: string;
  readonly askBecomePass?: boolean;
  readonly becomePasswordFile?: string;
  readonly modulePath?: readonly string[];
  readonly forks?: string;
  readonly forceHandlers?: boolean;
}

/** These tune SSH or a fact cache. With a local connection Ansible makes no use of them either. */
const WITHOUT_EFFECT = [
  '--private-key <file>',
  '--key-file <file>',
  '-T, --timeout <seconds>',
  '--ssh-common-args <arguments>',
  '--sftp-extra-args <arguments>',
  '--scp-extra-args <arguments>',
  '--ssh-extra-args <arguments>',
  '-k, --ask-pass',
  '--connection-password-file <file>',
  '--flush-cache',
];

export function addRunOptions(command: Command): Command {
  addWorkspaceOptions(command)
    .version(`towline ${VERSION}`, '--version', 'print the version')
    .option('--as <host>', "this machine's name in the inventory: run only that host's tasks, here")
    .option('-c, --connection <type>', "'local' runs every host's tasks on this machine")
    .option('-l, --limit <pattern>', 'only the hosts that match')
    .option('-C, --check', 'change nothing, and tell what would change')
    .option('-D, --diff', 'show how files change')
    .option('-v, --verbose', 'show results; repeat it for more', (_, count: number) => count + 1, 0)
    .option('--json', 'print each event as one line of JSON')
    .option('-b, --become', 'run tasks as another user')
    .option('--become-user <user>', 'that user (default: root)')
    .option('--become-method <method>', 'how to become that user (default: sudo)')
    .option('-K, --ask-become-pass', 'ask for the password of sudo')
    .option('--become-password-file <file>', 'read that password from a file')
    .option('-u, --user <user>', 'the value of ansible_user')
    .option('-M, --module-path <folders>', 'more folders of modules', repeated)
    .option('-f, --forks <count>', 'the value of ansible_forks; hosts run one at a time');
  for (const flags of WITHOUT_EFFECT) command.addOption(new Option(flags).hideHelp());
  return command;
}

function withFlags(config: Config, flags: RunFlags): Config {
  const libraries = (flags.modulePath ?? []).flatMap((list) => list.split(':')).map((folder) => resolve(folder));
  const overrides = {
    DEFAULT_TRANSPORT: flags.connection,
    DEFAULT_REMOTE_USER: flags.user,
    DEFAULT_BECOME: flags.become,
    DEFAULT_BECOME_USER: flags.becomeUser,
    DEFAULT_BECOME_METHOD: flags.becomeMethod,
    DEFAULT_FORCE_HANDLERS: flags.forceHandlers,
    DEFAULT_FORKS: flags.forks === undefined ? undefined : Number.parseInt(flags.forks, 10) || 1,
    DEFAULT_MODULE_PATH: [...libraries, ...config.list('DEFAULT_MODULE_PATH')],
  };
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return new Config({ ...config.given, ...Object.fromEntries(given) }, config.file);
}

/** `@FILE` in a limit stands for the hosts that the file lists. */
function readLimit({ limit, as }: RunFlags, { project, inventory }: Workspace): string | undefined {
  if (as !== undefined && !inventory.has(as)) {
    throw new TowlineError(`--as names '${as}', which is not in the inventory`, {
      hint: didYouMean(as, inventory.hosts),
    });
  }
  const listed = limit?.replace(/(?<=^|[,:])@([^,:]+)/g, (_, file: string) =>
    project.readText(resolve(file)).trim().split(/\s+/).join(','),
  );
  if (listed !== undefined && inventory.match(listed).length === 0) {
    throw new TowlineError(`--limit ${limit} leaves no hosts to run on`);
  }
  return listed;
}

async function becomePassword(flags: RunFlags, config: Config): Promise<string | undefined> {
  if (flags.askBecomePass ?? config.flag('DEFAULT_BECOME_ASK_PASS')) return ask('BECOME password: ', { hidden: true });
  const file = flags.becomePasswordFile ?? config.text('BECOME_PASSWORD_FILE');
  return file && (await readVaultKeys([`become@${file}`], printWarning))[0]?.password.toString();
}

/** The one setting of towline.yml that holds outside a fleet. `check` and `publish` read the rest, and check all of it. */
function allowsPython({ project }: Workspace, root: string): boolean {
  const { raw } = readSettingsFile(project.files, root, diskParseCache());
  return isDict(raw) && raw.get('python_modules') === true;
}

const askOperator: Stage['ask'] = async (question, { hidden }) =>
  process.stdin.isTTY ? ask(question, { hidden }) : undefined;

type Output = (config: Config, verbosity: number) => Listener;

/** Opens the project in the current folder, for a run on this machine. */
export async function openRun(
  flags: RunFlags,
  output: Output,
  own: (config: Config) => Partial<RunOptions>,
): Promise<RunRequest> {
  const workspace = await openWorkspace(flags);
  const config = withFlags(workspace.config, flags);
  const verbosity = config.number('DEFAULT_VERBOSITY') + flags.verbose;
  const root = process.cwd();
  const refreshInventory = async (): Promise<Workspace['inventory']> => (await openWorkspace(flags)).inventory;
  return {
    ...workspace,
    config,
    root,
    options: {
      check: flags.check === true,
      diff: flags.diff ?? config.flag('DIFF_ALWAYS'),
      verbosity,
      tags: ['all'],
      skipTags: [],
      limit: readLimit(flags, workspace),
      becomePassword: await becomePassword(flags, config),
      pythonModules: allowsPython(workspace, root),
      ...own(config),
    },
    stage: localStage({ as: flags.as, ask: askOperator, refreshInventory }),
    environment: { ...process.env } as Record<string, string>,
    listener: flags.json ? jsonEvents : output(config, verbosity),
  };
}

/** Runs under the lock that the agent also takes, and exits at once: Node would first wait for V8 to finish optimising. */
export async function runLocked(work: () => Promise<{ exitCode: number }>): Promise<never> {
  const release = await acquireRunLock();
  process.exit((await work().finally(release)).exitCode);
}
