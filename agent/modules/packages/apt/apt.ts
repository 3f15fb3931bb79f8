import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, Failure, fail, type Result } from '../../../module/module.ts';
import { program } from '../../../module/run.ts';
import { isAutomatic, recorded } from './database.ts';
import { listsUpdatedAt, updateLists } from './lists.ts';
import { type AptArgs, aptParams, commonOptions, installOptions } from './params.ts';
import { expand, parseWanted, toInstall, toRemove, type Wanted } from './selection.ts';
import { aptGet, outputOf, whenUnlocked } from './tools.ts';

async function* upgrade(host: Host, args: AptArgs): Changes<Result> {
  const verb = args.upgrade === 'dist' || args.upgrade === 'full' ? ['dist-upgrade'] : ['upgrade', '--with-new-pkgs'];
  const output = yield* aptGet(host, [...installOptions(args), ...verb], args);
  return { ...output, msg: output.stdout };
}

async function* remove(host: Host, named: readonly Wanted[], args: AptArgs): Changes<Result> {
  const names = toRemove(host, await expand(host, named, 'recorded'), args.purge);
  if (names.length === 0) return {};
  return yield* aptGet(
    host,
    [...commonOptions(args), ...flags({ '--purge': args.purge }), 'remove', '--', ...names],
    args,
  );
}

async function* install(host: Host, named: readonly Wanted[], args: AptArgs): Changes<Result> {
  const wanted = await expand(host, named, 'available');
  if (args.state === 'build-dep') {
    const sources = wanted.map(({ name, version }) => (version ? `${name}=${version}` : name));
    return sources.length > 0
      ? yield* aptGet(host, [...installOptions(args), 'build-dep', '--', ...sources], args)
      : {};
  }
  const aim = { latest: args.state === 'latest', onlyUpgrade: args.only_upgrade, release: args.default_release };
  const words = await toInstall(host, wanted, aim);
  let output: Result = {};
  if (words.length > 0 || args.state === 'fixed') {
    const options = flags({ '--only-upgrade': args.only_upgrade, '--fix-broken': args.state === 'fixed' });
    output = yield* aptGet(host, [...installOptions(args), ...options, 'install', '--', ...words], args);
  }
  yield* keepFromAutoremove(host, wanted, args);
  return output;
}

/** A package that a task names is wanted for itself, even if it first came as a dependency. */
async function* keepFromAutoremove(host: Host, wanted: readonly Wanted[], { lock_timeout }: AptArgs): Changes {
  const automatic = wanted.filter(({ name }) => {
    const record = recorded(host, name);
    return record?.state === 'installed' && isAutomatic(host, record);
  });
  if (automatic.length === 0) return;
  const argv = [program(host, 'apt-mark'), 'manual', '--', ...automatic.map(({ name }) => name)];
  const done = yield* whenUnlocked(argv, { lock_timeout }, { incidental: true });
  if (done) outputOf(argv, done);
}

export default defineModule({
  name: 'ansible.builtin.apt',
  summary: 'Install, upgrade and remove Debian packages.',
  notes: ['Upgrades always use apt-get, even where aptitude is installed.'],
  params: aptParams,
  rules: { exclusive: [['deb', 'name', 'upgrade']] },

  async *converge(args, host, task) {
    const names = args.name ?? [];
    const alone = names.length === 0 && args.upgrade === 'no' && !args.deb;
    const refreshes = args.update_cache || args.cache_valid_time > 0;
    // Ansible ends the task at the first of these chores, so doing more would remove what it never removed.
    const chores = flags({
      clean: args.clean,
      update_cache: refreshes,
      autoclean: args.autoclean,
      autoremove: args.autoremove,
    });
    if (alone && chores.length > 1)
      task.warn(
        `With no package named, only '${chores[0]}' is done, as in Ansible. Give ${chores.slice(1).join(' and ')} a task of its own.`,
      );

    if (args.clean) {
      const argv = [program(host, 'apt-get'), 'clean'];
      const done = yield* whenUnlocked(argv, { lock_timeout: args.lock_timeout }, { incidental: !alone });
      const output = done ? outputOf(argv, done) : { stdout: '', stderr: '' };
      if (alone) return { ...output, msg: output.stdout };
    }
    const stale = refreshes && listsUpdatedAt(host) + args.cache_valid_time * 1000 < Date.now();
    const cache_updated = stale && (yield* updateLists(host, args, args.lock_timeout));
    const cache = { cache_updated, cache_update_time: Math.floor(listsUpdatedAt(host) / 1000) };
    if (alone && refreshes) return { ...cache, changed: cache_updated };

    if (args.upgrade !== 'no') return yield* upgrade(host, args);
    if (args.deb) return yield* (await import('./deb-files.ts')).installDebFiles(host, args.deb, args);
    if (args.state === 'latest' && names.includes('*')) {
      if (names.length > 1) fail("'*' upgrades all installed packages, and cannot be given with other names");
      return yield* upgrade(host, args);
    }
    if (alone && (args.autoclean || args.autoremove)) {
      const options = [...commonOptions({ ...args, autoremove: false }), ...flags({ '--purge': args.purge })];
      return yield* aptGet(host, [...options, args.autoclean ? 'autoclean' : 'autoremove'], args);
    }
    const wanted = names.filter((name) => name !== '*').map(parseWanted);
    if (args.state === 'absent') return yield* remove(host, wanted, args);
    try {
      return { ...(yield* install(host, wanted, args)), ...cache };
    } catch (error) {
      throw error instanceof Failure ? new Failure(error.message, { ...(error.result as Result), ...cache }) : error;
    }
  },
});
