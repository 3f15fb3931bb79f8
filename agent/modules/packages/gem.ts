import { split } from '#shared/python/shlex.ts';
import { flags } from '../../module/flags.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, path, str } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';
import { option } from '../system/options.ts';

/** From lines such as `rake (13.0.6, default: 12.3.3 ruby)`, newest first. */
function versionsIn(listing: string): string[] {
  return [...listing.matchAll(/^\S+ \((.+)\)$/gm)]
    .flatMap(([, versions = '']) => versions.split(', '))
    .map((version) => version.replace(/^default: | .*/g, ''));
}

export default defineModule({
  name: 'community.general.gem',
  summary: 'Install or remove a Ruby gem.',
  params: {
    name: str('The gem.', { required: true }),
    version: str('Its version.'),
    state: choice('What should be.', ['present', 'absent', 'latest'], { default: 'present' }),
    gem_source: path('A .gem file to install.'),
    repository: str('Where to get it.', { aliases: ['source'] }),
    user_install: bool("Install it in the user's home.", { default: true }),
    install_dir: path('Install it in this folder. Needs `user_install: false`.'),
    bindir: path('The folder for its programs.'),
    executable: path('The gem program.'),
    include_dependencies: bool('Also install what it needs.', { default: true }),
    include_doc: bool('Also install its manual.', { default: false }),
    pre_release: bool('Allow a pre-release.', { default: false }),
    env_shebang: bool('Its programs find Ruby through `/usr/bin/env`.', { default: false }),
    build_flags: str('Flags for compiling it.'),
    norc: bool('Read no `.gemrc`.', { default: true }),
    force: bool('Skip the checks of dependencies.', { default: false }),
  },
  rules: {
    exclusive: [
      ['gem_source', 'repository'],
      ['gem_source', 'version'],
    ],
  },

  async *converge(args, host) {
    const { name, state, install_dir } = args;
    if (state === 'latest' && (args.version || args.gem_source)) fail('state: latest takes no version or gem_source');
    if (args.user_install && install_dir) fail('install_dir needs user_install: false');
    const tool = args.executable ? split(args.executable) : [program(host, 'gem')];
    const gem = (verb: string): string[] => [...tool, verb, ...flags({ '--norc': args.norc })];
    const env = install_dir ? { GEM_HOME: install_dir } : undefined;
    const source = option('--source', args.repository);
    const list = async (...where: string[]): Promise<string[]> =>
      versionsIn(await ask(host, [...gem('list'), ...where, '--exact', name], { env }));

    const version = state === 'latest' ? (await list('--remote', ...source))[0] : args.version;
    const installed = await list();
    const isThere = version ? installed.includes(version) : installed.length > 0;
    const common = [
      ...option('--version', version),
      ...option('--install-dir', install_dir),
      ...option('--bindir', args.bindir),
      ...flags({ '--force': args.force }),
    ];
    if (state === 'absent' && isThere) {
      yield* run([...gem('uninstall'), ...common, ...flags({ '--all': !version }), '--executables', name], { env });
    } else if (state !== 'absent' && !isThere) {
      const options = flags({
        [args.user_install ? '--user-install' : '--no-user-install']: true,
        '--ignore-dependencies': !args.include_dependencies,
        '--pre': args.pre_release,
        '--no-document': !args.include_doc,
        '--env-shebang': args.env_shebang,
      });
      const build = option('--', args.build_flags);
      yield* run([...gem('install'), ...common, ...source, ...options, args.gem_source ?? name, ...build]);
    }
    return { name, state, version };
  },
});
