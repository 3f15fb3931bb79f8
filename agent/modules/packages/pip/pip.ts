import { basename, resolve } from 'node:path';
import { split } from '#shared/python/shlex.ts';
import type { Command, Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { type Args, bool, choice, path, str, strings } from '../../../module/params.ts';
import { ask, program, run } from '../../../module/run.ts';
import { type Distributions, isProvenMet, normalName, parseSimple, rejoin } from './requirements.ts';

const params = {
  name: strings('Requirements, such as `flask` or `flask>=3,<4`, or URLs.'),
  version: str('The version of the one package named.'),
  requirements: str('A requirements file on the host.'),
  state: choice('What becomes of them.', ['absent', 'forcereinstall', 'latest', 'present'], { default: 'present' }),
  virtualenv: path('A virtual environment to install into. It is made if it is missing.'),
  virtualenv_command: path('The command that makes it, such as `python3 -m venv`.', { default: 'virtualenv' }),
  virtualenv_python: str('Its Python. Not for use with `venv`.'),
  virtualenv_site_packages: bool("Let a new one see the system's packages.", { default: false }),
  executable: path('The pip to use.'),
  extra_args: str('More arguments for pip.'),
  editable: bool('Install in editable mode.', { default: false }),
  chdir: path('The folder to work in.'),
  umask: str('The umask to install with, in octal.'),
  break_system_packages: bool("Install even into a Python that the system's own package manager looks after.", {
    default: false,
  }),
};

type PipArgs = Args<typeof params>;
type Setting = Omit<Command, 'argv'>;

const CREDENTIALS = /:\/\/[^/\s]*@/;
const VERBS = {
  present: ['install'],
  absent: ['uninstall', '-y'],
  latest: ['install', '-U'],
  forcereinstall: ['install', '-U', '--force-reinstall'],
};

async function* makeVirtualenv(
  host: Host,
  folder: string,
  python: string,
  args: PipArgs,
  setting: Setting,
): Changes<string | undefined> {
  const [tool = '', ...words] = split(args.virtualenv_command);
  const isVenv = tool === 'pyvenv' || /(^| )-m ?venv\b/.test(words.join(' '));
  if (isVenv && args.virtualenv_python)
    fail('virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command');
  const options = [
    ...flags({ '--system-site-packages': args.virtualenv_site_packages }),
    ...(isVenv ? [] : [`-p${args.virtualenv_python ?? python}`]),
  ];
  return (yield* run([program(host, tool), ...words, ...options, folder], setting))?.stdout;
}

/** Where packages are installed, first choice first. Nothing where only Python itself can tell. */
function siteFolders(host: Host, venv: string | undefined, python: string, args: PipArgs): string[] | undefined {
  if (venv) {
    if (/^include-system-site-packages *= *true/im.test(host.readText(`${venv}/pyvenv.cfg`) ?? '')) return undefined;
    return host.list(`${venv}/lib`).map((name) => `${venv}/lib/${name}/site-packages`);
  }
  const debian = '/usr/lib/python3/dist-packages';
  if (args.executable || host.env.PYTHONPATH || host.which(python) !== '/usr/bin/python3' || !host.exists(debian))
    return undefined;
  const release = basename(host.realPath('/usr/bin/python3'));
  return [`${host.env.HOME}/.local/lib/${release}/site-packages`, `/usr/local/lib/${release}/dist-packages`, debian];
}

async function distributions(
  host: Host,
  folders: string[] | undefined,
  list: () => Promise<string>,
): Promise<Distributions> {
  const entries = folders?.flatMap((folder) => host.list(folder)) ?? (await list()).split('\n');
  const pattern = folders ? /^([^-]+)(?:-([^-]+).*)?\.(?:dist-info|egg-info|egg-link)$/ : /^(.+)==(.+)/;
  const found = entries.map((entry) => pattern.exec(entry)).filter((match) => match !== null);
  return new Map(found.reverse().map(([, name = '', version = '']) => [normalName(name), version]));
}

function requirementsOf({ name = [], version }: PipArgs): string[] {
  const names = rejoin(name);
  if (!version) return names;
  if (names.length > 1) fail("'version' argument is ambiguous when installing multiple package distributions");
  if (parseSimple(names[0] ?? '')?.range) fail("The 'version' argument conflicts with the version given in 'name'");
  return names.map((one) => (one.includes('/') ? one : `${one}${/^\d/.test(version) ? '==' : ''}${version}`));
}

/** Any user can read a command line, so an address with a password goes by the environment or a private file. */
function commandWords(
  host: Host,
  wanted: readonly string[],
  args: PipArgs,
): { words: string[]; env: Record<string, string> } {
  const env: Record<string, string> = {};
  const words: string[] = [];
  for (const word of split(args.extra_args ?? '').flatMap((one) =>
    CREDENTIALS.test(one) ? one.split(/(?<=^--[\w-]+)=/) : one,
  )) {
    const option =
      CREDENTIALS.test(word) &&
      /^(-i|--(extra-)?index-url|--proxy|--find-links)$/.test(words.at(-1) ?? '') &&
      words.pop();
    const variable =
      option && `PIP_${(option === '-i' ? 'index-url' : option.slice(2)).toUpperCase().replaceAll('-', '_')}`;
    if (variable) env[variable] = `${env[variable] ?? ''} ${word}`.trim();
    else if (word !== '-e') words.push(word);
  }
  const editable = flags({ '-e': args.editable || split(args.extra_args ?? '').includes('-e') });
  for (const one of wanted) {
    words.push(
      ...(CREDENTIALS.test(one) && !one.includes('://git@')
        ? ['-r', host.stage([...editable, one].join(' '))]
        : [...editable, one]),
    );
  }
  return { words: [...words, ...(args.requirements ? ['-r', args.requirements] : [])], env };
}

export default defineModule({
  name: 'ansible.builtin.pip',
  summary: 'Install and remove Python packages.',
  notes: ['pip is not started when the packages named are already there in a fitting version.'],
  params,
  rules: {
    oneOf: [['name', 'requirements']],
    exclusive: [
      ['name', 'requirements'],
      ['executable', 'virtualenv'],
      ['editable', 'requirements'],
    ],
  },

  async *converge(args, host, task) {
    const { state, requirements } = args;
    if (state === 'latest' && args.version) fail('version is incompatible with state=latest');
    if (args.umask && !/^(0o)?[0-7]+$/.test(args.umask)) fail('umask must be an octal integer');
    const cwd = args.chdir ?? host.env.TMPDIR ?? '/tmp';
    const umask = args.umask ? Number.parseInt(args.umask.replace('0o', ''), 8) : undefined;
    const env = { LC_ALL: 'C.UTF-8', ...(args.break_system_packages && { PIP_BREAK_SYSTEM_PACKAGES: '1' }) };
    const chosen = await task.variable('ansible_python_interpreter');
    const python = typeof chosen === 'string' && !chosen.startsWith('auto') ? chosen : 'python3';
    const venv = args.virtualenv && resolve(args.chdir ?? '', args.virtualenv);

    const fresh = venv && !host.exists(`${venv}/bin/activate`);
    const made = fresh ? yield* makeVirtualenv(host, venv, python, args, { cwd, umask }) : '';
    if (made === undefined) return { changed: true };
    const wanted = requirementsOf(args);
    if (wanted.length === 0 && !requirements) {
      task.warn('No valid name or requirements file found.');
      return {};
    }
    const pip = venv
      ? [host.which(`${venv}/bin/pip3`) ?? `${venv}/bin/pip`]
      : args.executable
        ? [program(host, args.executable)]
        : [...split(python), '-m', 'pip'];
    const { words, env: hidden } = commandWords(host, wanted, args);
    const cmd = [...pip, ...VERBS[state], ...words];
    const result = {
      cmd,
      name: args.name ?? null,
      version: args.version ?? null,
      state,
      requirements: requirements ?? null,
      virtualenv: venv ?? null,
    };
    const freeze = (...verb: string[]): Promise<string> =>
      ask(host, [...pip, ...verb, '--disable-pip-version-check'], { cwd, env });

    if (!requirements && !args.extra_args && (state === 'present' || state === 'absent')) {
      const installed = await distributions(host, siteFolders(host, venv, python, args), () =>
        freeze('list', '--format=freeze'),
      );
      const isGone = (one: string): boolean =>
        parseSimple(one) !== undefined && !installed.has(parseSimple(one)?.name ?? '');
      if (wanted.every((one) => (state === 'present' ? isProvenMet(one, installed) : isGone(one))))
        return { ...result, stdout: made, stderr: '' };
    }
    // pip says that it has installed a checkout even when it is the one that was there.
    const comparesAll =
      state !== 'absent' &&
      state !== 'forcereinstall' &&
      (requirements || wanted.some((one) => /^(git|hg|svn|bzr)\+/.test(one)));
    const before = comparesAll && (await freeze('freeze', '--all'));
    const { command } = yield { kind: 'run', argv: cmd, cwd, umask, env: { ...env, ...hidden } };
    if (!command) return result;
    const { rc, stdout, stderr } = command;
    if (rc !== 0) fail([stdout && `stdout: ${stdout}`, stderr && `\n:stderr: ${stderr}`].join(''), { cmd });
    const changed = comparesAll
      ? before !== (await freeze('freeze', '--all'))
      : /Successfully (un)?installed/.test(stdout);
    return { ...result, changed: changed || Boolean(fresh), stdout: made + stdout, stderr };
  },
});
