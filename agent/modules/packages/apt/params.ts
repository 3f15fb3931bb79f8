import { flags } from '../../../module/flags.ts';
import { type Args, bool, choice, int, path, str, strings } from '../../../module/params.ts';
import { retryParams } from './lists.ts';

export const aptParams = {
  name: strings('Packages: `nginx`, `nginx=1.22*`, `nginx>=1.22`, or a name with wildcards.', {
    aliases: ['package', 'pkg'],
  }),
  state: choice(
    '`build-dep` installs what building them needs; `fixed` repairs broken dependencies.',
    ['absent', 'build-dep', 'fixed', 'latest', 'present'],
    { default: 'present' },
  ),
  deb: path('A package file to install, by path or URL; several are joined by commas.'),
  update_cache: bool('Update the package lists first.', { aliases: ['update-cache'] }),
  cache_valid_time: int('Update the lists if they are older than this many seconds.', { default: 0 }),
  ...retryParams,
  upgrade: choice(
    'Upgrade all packages. Only `dist` and `full` may remove some to do so.',
    ['dist', 'full', 'no', 'safe', 'yes'],
    { default: 'no' },
  ),
  purge: bool('Remove configuration files too.', { default: false }),
  autoremove: bool('Remove dependencies that nothing needs any more.', { default: false }),
  autoclean: bool('Delete downloaded package files that the lists no longer offer.', { default: false }),
  clean: bool('Delete all downloaded package files.', { default: false }),
  default_release: str('The release to prefer, as `apt-get -t`.', { aliases: ['default-release'] }),
  install_recommends: bool("Whether to install recommended packages. The host's setting holds if it is not given.", {
    aliases: ['install-recommends'],
  }),
  only_upgrade: bool('Leave out packages that are not installed.', { default: false }),
  allow_downgrade: bool('Let an older version replace a newer one.', {
    default: false,
    aliases: ['allow-downgrade', 'allow_downgrades', 'allow-downgrades'],
  }),
  allow_unauthenticated: bool('Accept packages whose origin cannot be verified.', {
    default: false,
    aliases: ['allow-unauthenticated'],
  }),
  allow_change_held_packages: bool('Change packages that are on hold.', { default: false }),
  fail_on_autoremove: bool('Fail rather than remove any package.', { default: false }),
  force: bool("Pass `--force-yes`, which turns off all of apt's safety checks.", { default: false }),
  dpkg_options: str('Options for dpkg, without their dashes, joined by commas.', {
    default: 'force-confdef,force-confold',
  }),
  policy_rc_d: int('The exit code of `/usr/sbin/policy-rc.d` meanwhile. 101 keeps services from starting.'),
  lock_timeout: int("How many seconds to wait for apt's lock.", { default: 60 }),
  force_apt_get: bool('Always holds: aptitude is never used.', { default: false }),
  auto_install_module_deps: bool('Has nothing to install: python3-apt is not needed.', { default: true }),
};

export type AptArgs = Args<typeof aptParams>;

export function dpkgOptions(args: AptArgs): string[] {
  return args.dpkg_options
    .split(',')
    .filter(Boolean)
    .map((option) => `--${option.trim()}`);
}

/** The options that every apt-get command of the task takes. */
export function commonOptions(args: AptArgs): string[] {
  return [
    ...dpkgOptions(args).flatMap((option) => ['-o', `Dpkg::Options::=${option}`]),
    ...flags({
      '--force-yes': args.force,
      '--auto-remove': args.autoremove,
      '--allow-change-held-packages': args.allow_change_held_packages,
    }),
  ];
}

/** The options of a command that installs or upgrades. */
export function installOptions(args: AptArgs): string[] {
  return [
    ...commonOptions(args),
    ...(args.default_release ? ['-t', args.default_release] : []),
    ...(args.install_recommends === undefined ? [] : ['-o', `APT::Install-Recommends=${args.install_recommends}`]),
    ...flags({
      '--no-remove': args.fail_on_autoremove,
      '--allow-unauthenticated': args.allow_unauthenticated,
      '--allow-downgrades': args.allow_downgrade,
    }),
  ];
}
