import { dirname } from 'node:path';
import type { Host } from '../../host/host.ts';
import { findGroup, findUser, type Group, localGroups, localUsers, type User } from '../../module/accounts.ts';
import type { Changes } from '../../module/change.ts';
import { ensureDirectory } from '../../module/ensure.ts';
import { defineModule, fail, type Result } from '../../module/module.ts';
import { program, run } from '../../module/run.ts';
import { ensureSshKey, restoreHome } from './accounts/home.ts';
import { checkField, findShadow, type Shadow } from './accounts/records.ts';
import { type UserArgs, userParams } from './accounts/user-params.ts';
import { option } from './options.ts';

const SECONDS_A_DAY = 86_400;

/** An argument may give a group by name or by number. */
async function lookUp(host: Host, group: string): Promise<Group | undefined> {
  return (/^\d+$/.test(group) ? await findGroup(host, Number(group)) : undefined) ?? findGroup(host, group);
}

async function existing(host: Host, group: string): Promise<Group> {
  return (await lookUp(host, group)) ?? fail(`Group ${group} does not exist`);
}

function groupsOf({ groups = [] }: UserArgs): string[] {
  return [...new Set(groups.flatMap((entry) => entry.split(',').map((name) => name.trim())))].filter(Boolean);
}

/** As `-e` takes it: a date, or nothing for never. */
function expiry(seconds: number): string {
  return seconds < 0 ? '' : new Date(seconds * 1000).toISOString().slice(0, 10);
}

/** The hash goes in on standard input, where `usermod -p` would show it to every user in the process list. */
async function* setPassword(host: Host, { name, password, password_lock }: UserArgs): Changes {
  yield* run([program(host, 'chpasswd'), '-e'], { stdin: `${name}:${password_lock ? '!' : ''}${password}\n` });
}

/** Runs one of shadow's tools on the account. What it says is part of the result. */
async function* shadowTool(host: Host, tool: string, options: readonly string[], { name }: UserArgs): Changes<Result> {
  const done = yield* run([program(host, tool), ...options, '--', name]);
  return { stdout: done?.stdout || undefined, stderr: done?.stderr || undefined };
}

async function* create(host: Host, args: UserArgs): Changes<Result> {
  const groups = groupsOf(args);
  const defaults = Object.entries({ UMASK: args.umask, UID_MIN: args.uid_min, UID_MAX: args.uid_max });
  const options = [
    ...(args.uid === undefined ? [] : ['-u', String(args.uid), ...option('-o', args.non_unique)]),
    ...option('-Z', args.seuser),
    ...option('-g', args.group),
    ...option('-N', args.group === undefined && (await findGroup(host, args.name)) !== undefined),
    ...option('-G', groups.join() || undefined),
    ...option('-c', args.comment),
    ...option('-d', args.home),
    ...option('-s', args.shell),
    ...option('-e', args.expires !== undefined && expiry(args.expires)),
    ...option('-f', args.password_expire_account_disable),
    ...(args.create_home ? ['-m', ...option('-k', args.skeleton)] : ['-M']),
    ...option('-r', args.system),
    ...defaults.flatMap(([key, value]) => option('-K', value !== undefined && `${key}=${value}`)),
  ];
  if (args.create_home && args.home) yield* ensureDirectory(host, dirname(host.realPath(args.home)), { diff: false });
  let said: Result;
  try {
    said = yield* shadowTool(host, 'useradd', options, args);
  } catch (error) {
    // Groups are looked up only now, since in check mode an earlier task may not have made them.
    for (const group of args.group === undefined ? groups : [args.group, ...groups]) await existing(host, group);
    throw error;
  }
  if (args.password !== undefined) yield* setPassword(host, args);
  return { ...said, system: args.system, create_home: args.create_home };
}

async function membership(host: Host, args: UserArgs): Promise<string[]> {
  if (args.groups === undefined) return [];
  const wanted: Group[] = [];
  for (const group of groupsOf(args)) wanted.push(await existing(host, group));
  const names = wanted.map(({ name }) => name);
  const lacks = wanted.some(({ members }) => !members.includes(args.name));
  const surplus = localGroups(host).some(({ name, members }) => members.includes(args.name) && !names.includes(name));
  return lacks || (surplus && !args.append) ? [...option('-a', args.append), '-G', names.join()] : [];
}

function expiryChange({ expires }: UserArgs, shadow: Shadow | undefined): string[] {
  if (expires === undefined) return [];
  const day = expires < 0 ? -1 : Math.floor(expires / SECONDS_A_DAY);
  return option('-e', day !== (shadow?.expires ?? -1) && expiry(expires));
}

async function* modify(host: Host, user: User, args: UserArgs): Changes<Result> {
  const shadow = await findShadow(host, user.name);
  const hash = user.password === 'x' ? (shadow?.password ?? '') : user.password;
  const bare = (password: string): string => password.replace(/^!+/, '');
  const newPassword =
    args.update_password === 'always' && args.password !== undefined && bare(args.password) !== bare(hash);
  const relock = !newPassword && args.password_lock === !hash.startsWith('!');
  const unless = <T>(current: T, wanted: T | undefined): T | undefined => (wanted === current ? undefined : wanted);
  const uid = unless(user.uid, args.uid);
  const home = unless(user.home, args.home);
  const options = [
    ...(uid === undefined ? [] : ['-u', String(uid), ...option('-o', args.non_unique)]),
    ...option('-g', args.group !== undefined && unless(user.gid, (await existing(host, args.group)).gid)),
    ...(await membership(host, args)),
    ...option('-c', unless(user.comment, args.comment)),
    ...(home === undefined ? [] : ['-d', home, ...option('-m', args.move_home)]),
    ...option('-s', unless(user.shell, args.shell)),
    ...expiryChange(args, shadow),
    ...option('-f', unless(shadow?.inactive, args.password_expire_account_disable)),
    ...option(args.password_lock ? '-L' : '-U', relock),
  ];
  // usermod follows any link on the way to a home.
  if (home !== undefined) host.realPath(home);
  const said = options.length > 0 ? yield* shadowTool(host, 'usermod', options, args) : {};
  if (newPassword) yield* setPassword(host, args);
  const folder = args.home ?? user.home;
  if (args.create_home && !host.exists(folder))
    yield* restoreHome(host, (await findUser(host, user.name)) ?? user, folder, args.skeleton);
  return { ...said, append: args.append, move_home: args.move_home };
}

async function* ensureAgeing(host: Host, args: UserArgs): Changes {
  const { password_expire_min: min, password_expire_max: max, password_expire_warn: warn } = args;
  if ((min ?? max ?? warn) === undefined) return;
  const shadow = await findShadow(host, args.name);
  const options = [
    ...option('-m', min !== shadow?.min && min),
    ...option('-M', max !== shadow?.max && max),
    ...option('-W', warn !== shadow?.warn && warn),
  ];
  if (options.length > 0) yield* shadowTool(host, 'chage', options, args);
}

export default defineModule({
  name: 'ansible.builtin.user',
  summary: 'Add, change or remove a user account.',
  notes: ["Changes go through shadow's `useradd`, `usermod`, `userdel`, `chpasswd` and `chage`, also with `local`."],
  params: userParams,

  async *converge(args, host, task) {
    const { name, state, password } = args;
    checkField('name', name);
    checkField('password', password);
    if (password && !/^(!*\$\w+\$.+|[!*]+|[./\w]{13})$/.test(password))
      task.warn("'password' does not look like a hash, so nobody can log in with it. Use the password_hash filter.");
    if (args.append && args.groups === undefined) task.warn("'append' has no effect without 'groups'.");
    const find = async (): Promise<User | undefined> =>
      args.local ? localUsers(host).find((user) => user.name === name) : findUser(host, name);
    const before = await find();

    if (state === 'absent') {
      if (!before) return { name, state };
      const said = yield* shadowTool(
        host,
        'userdel',
        [...option('-f', args.force), ...option('-r', args.remove)],
        args,
      );
      return { name, state, force: args.force, remove: args.remove, ...said };
    }

    const result = { name, state, ...(before ? yield* modify(host, before, args) : yield* create(host, args)) };
    const user = await find();
    if (!user) return result;
    const key = args.generate_ssh_key ? yield* ensureSshKey(host, user, args) : {};
    yield* ensureAgeing(host, args);
    return {
      ...result,
      password: password === undefined ? undefined : 'NOT_LOGGING_PASSWORD',
      uid: user.uid,
      group: user.gid,
      comment: user.comment,
      home: user.home,
      shell: user.shell,
      groups: args.groups?.join(),
      ...key,
    };
  },
});
