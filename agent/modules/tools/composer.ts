import { split } from '#shared/python/shlex.ts';
import { flags } from '../../module/flags.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, path, str } from '../../module/params.ts';
import { ask, program } from '../../module/run.ts';

const UNCHANGED = /Nothing to install(?: or update|, update or remove)/;
/** Others have a `--dry-run` too, but `require` edits composer.json meanwhile. */
const HAS_TRIAL = /^(install|update)$/;

export default defineModule({
  name: 'community.general.composer',
  summary: "Run Composer, PHP's dependency manager.",
  notes: [
    'A command is given only those of the options below that it knows.',
    'Check mode skips all but `install` and `update`.',
  ],
  params: {
    command: str('One word, such as `install` or `require`.', { default: 'install' }),
    arguments: str('Its arguments, such as a package.', { default: '' }),
    working_dir: path("The project's folder."),
    global_command: bool("Run in Composer's own home, not in a project.", { default: false }),
    executable: path('PHP.', { aliases: ['php_path'] }),
    composer_executable: path('Composer.'),
    prefer_source: bool('Install from sources.', { default: false }),
    prefer_dist: bool('Install from archives.', { default: false }),
    no_dev: bool('Leave out the `require-dev` packages.', { default: true }),
    no_scripts: bool("Run none of the project's scripts.", { default: false }),
    no_plugins: bool('Load no plugins.', { default: false }),
    apcu_autoloader: bool('Cache classes in APCu.', { default: false }),
    optimize_autoloader: bool('Write a class map.', { default: true }),
    classmap_authoritative: bool('Load only from the class map.', { default: false }),
    ignore_platform_reqs: bool("Ignore what packages need of PHP's version and extensions.", { default: false }),
  },
  rules: { requiredIf: [['global_command', false, ['working_dir']]] },

  async *converge(args, host) {
    const { command } = args;
    if (/\s/.test(command)) fail("'command' is one word: put the rest in 'arguments'");
    const composer = [
      args.executable ?? program(host, 'php'),
      args.composer_executable ?? program(host, 'composer'),
      args.global_command ? 'global' : `--working-dir=${args.working_dir}`,
    ];
    const help = await ask(host, [...composer, 'help', command, '--no-interaction', '--format=json']);
    const known = Object.keys(JSON.parse(help).definition.options);
    const options = flags({
      'no-ansi': true,
      'no-interaction': true,
      'no-progress': true,
      'prefer-source': args.prefer_source,
      'prefer-dist': args.prefer_dist,
      'no-dev': args.no_dev,
      'no-scripts': args.no_scripts,
      'no-plugins': args.no_plugins,
      'apcu-autoloader': args.apcu_autoloader,
      'optimize-autoloader': args.optimize_autoloader,
      'classmap-authoritative': args.classmap_authoritative,
      'ignore-platform-reqs': args.ignore_platform_reqs,
    }).flatMap((name) => (known.includes(name) ? [`--${name}`] : []));
    const argv = [...composer, command, ...options, ...split(args.arguments)];

    const done = yield { kind: 'run', argv };
    const answer = done.command ?? (HAS_TRIAL.test(command) && (await host.query({ argv: [...argv, '--dry-run'] })));
    if (!answer) return { changed: false, skipped: true, msg: `composer cannot try '${command}' out in check mode` };
    const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
    if (answer.rc !== 0) fail(oneLine(answer.stderr), { stdout: answer.stderr });
    const stdout = answer.stdout + answer.stderr;
    return { changed: !UNCHANGED.test(stdout), msg: oneLine(stdout), stdout };
  },
});
