import { flags } from '../../../module/flags.ts';
import { type Args, bool, choice, int, str, strings } from '../../../module/params.ts';

export const dnfParams = {
  name: strings(
    'Packages: `nginx`, `nginx-1.20.1`, `nginx >= 1.20`, `@group`, a file that one provides, or an `.rpm` by path or URL.',
    { default: [], aliases: ['pkg'] },
  ),
  state: choice('`present` unless `autoremove` is set.', ['absent', 'installed', 'latest', 'present', 'removed']),
  list: str('Only list packages: `installed`, `available`, `updates`, those of a name, or `repos`.'),
  enablerepo: strings('Repositories to use for this task too.', { default: [] }),
  disablerepo: strings('Repositories to leave out for this task.', { default: [] }),
  exclude: strings('Packages to leave out.', { default: [] }),
  disable_excludes: str('Ignore configured excludes: `all`, `main`, or those of one repository.'),
  enable_plugin: strings('Plugins to use for this task too.', { default: [] }),
  disable_plugin: strings('Plugins to leave out for this task.', { default: [] }),
  update_cache: bool('Check first whether the metadata is out of date.', { default: false, aliases: ['expire-cache'] }),
  cacheonly: bool('Use only what has been downloaded already.', { default: false }),
  update_only: bool('With `latest`, leave out packages that are not installed.', { default: false }),
  security: bool('With `latest`, take only security updates.', { default: false }),
  bugfix: bool('With `latest`, take only bug fixes.', { default: false }),
  autoremove: bool('Remove dependencies that nothing needs any more.', { default: false }),
  allow_downgrade: bool('Let an older version replace a newer one.', { default: false }),
  allowerasing: bool('Remove packages that are in the way.', { default: false }),
  skip_broken: bool('Leave out packages that are missing or cannot be installed.', { default: false }),
  best: bool('Take the highest version, or fail.'),
  nobest: bool('The opposite of `best`.'),
  install_weak_deps: bool('Install recommended packages.', { default: true }),
  disable_gpg_check: bool("Do not verify packages' signatures.", { default: false }),
  sslverify: bool("Verify repositories' certificates.", { default: true }),
  validate_certs: bool("Verify the certificate of a package's URL.", { default: true }),
  download_only: bool('Download packages and do not install them.', { default: false }),
  download_dir: str('Where `download_only` puts them.'),
  conf_file: str('Another configuration file for dnf.'),
  installroot: str('The root to install into.', { default: '/' }),
  releasever: str("Another release than the host's."),
  lock_timeout: int("How many seconds to wait for dnf's lock.", { default: 30 }),
  use_backend: choice(
    'The program to use. Any but `dnf5` means `dnf`.',
    ['auto', 'dnf', 'dnf4', 'dnf5', 'yum', 'yum4'],
    { default: 'auto' },
  ),
};

export type DnfArgs = Args<typeof dnfParams>;

export function commaSeparated(items: readonly string[]): string[] {
  return items
    .flatMap((item) => item.split(','))
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The options that go before any of dnf's commands, in spellings that dnf 4 and 5 share. */
export function dnfOptions(args: DnfArgs): string[] {
  const each = (option: string, values: readonly string[] | string | undefined): string[] =>
    commaSeparated([values ?? []].flat()).map((value) => `--${option}=${value}`);
  const settings = {
    install_weak_deps: args.install_weak_deps,
    clean_requirements_on_remove: args.autoremove,
    localpkg_gpgcheck: !args.disable_gpg_check,
    best: args.nobest === undefined ? args.best : !args.nobest,
    ...(!args.sslverify && { sslverify: false, '*.sslverify': false }),
    ...(args.skip_broken && { strict: false }),
    disable_excludes: args.disable_excludes,
    exit_on_lock: true,
  };
  return [
    ...each('config', args.conf_file),
    ...each('releasever', args.releasever),
    ...each('installroot', args.installroot === '/' ? undefined : args.installroot),
    ...each('disablerepo', args.disablerepo),
    ...each('enablerepo', args.enablerepo),
    ...each('disableplugin', args.disable_plugin),
    ...each('enableplugin', args.enable_plugin),
    ...each('exclude', args.exclude),
    ...flags({ '--nogpgcheck': args.disable_gpg_check, '--cacheonly': args.cacheonly }),
    ...Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : `--setopt=${name}=${value}`)),
  ];
}
