import { join, resolve } from 'node:path';
import type { Diff } from '#shared/events/events.ts';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { ensureFile } from '../../../module/ensure.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail, type Result, type TaskContext } from '../../../module/module.ts';
import { type GitArgs, gitParams } from './params.ts';
import { Repository, withoutLogin } from './repository.ts';
import { fetchWords, findTarget, type Target, verifySignature } from './target.ts';

const LONGEST_DIFF = 100_000;

/** Where the clone keeps its objects; nothing if there is no clone. */
function gitFolder(host: Host, folder: string, bare: boolean): string | undefined {
  let own = bare ? folder : join(folder, '.git');
  if (host.stat(own)?.isFile()) own = resolve(folder, /^gitdir: (.*)/.exec(host.readText(own) ?? '')?.[1] ?? '');
  return host.exists(join(own, 'config')) ? own : undefined;
}

async function diffBetween(
  host: Host,
  repository: Repository,
  before: string | undefined,
  after: string,
): Promise<Diff | false> {
  if (!before) return false;
  const file = join(host.scratch(), 'diff');
  const { rc } = await repository.query(['diff', '--no-ext-diff', before, after], file);
  const whole = rc === 0 && (host.stat(file)?.size ?? 0) <= LONGEST_DIFF;
  return { prepared: (whole && host.readText(file)) || `>> From ${before} to ${after}`, restricted: true };
}

/** Tells whether it was really done. */
async function* clone(repository: Repository, target: Target, args: GitArgs, task: TaskContext): Changes<boolean> {
  const named = target.kind !== 'other';
  const shallow = args.depth && (named || args.refspec);
  if (args.depth && !shallow) task.warn("'depth' has no effect: it needs a branch, a tag or a refspec.");
  const options = flags({
    [args.bare ? '--bare' : `--origin=${args.remote}`]: true,
    [`--depth=${args.depth}`]: shallow,
    '--single-branch': args.single_branch,
    [`--branch=${target.name}`]: named && args.version !== 'HEAD' && (shallow || args.single_branch),
    [`--reference=${args.reference}`]: args.reference,
    [`--separate-git-dir=${args.separate_git_dir}`]: args.separate_git_dir,
  });
  const diff = { prepared: `>> Newly checked out ${target.commit ?? target.name}` };
  return yield* repository.run(['clone', ...options, '--', repository.url, repository.folder], { diff });
}

/** Gives the commit that is checked out afterwards, or in check mode would be. */
async function* moveTo(
  host: Host,
  repository: Repository,
  target: Target,
  before: string | undefined,
  args: GitArgs,
): Changes<string> {
  const branch = target.kind === 'branch' ? target.name : undefined;
  const local = branch
    ? `refs/${args.bare ? 'heads' : `remotes/${args.remote}`}/${branch}`
    : target.kind === 'tag'
      ? `refs/tags/${target.name}`
      : target.name;
  let commit = await repository.commit(local);
  const mayHaveMoved = target.commit === undefined && !commit?.startsWith(target.name);
  const isBehind = target.commit !== undefined && commit !== target.commit;
  // Even if this version has not moved, later tasks may rely on the other branches and tags being fresh.
  if (!commit || isBehind || mayHaveMoved || (before !== undefined && target.kind !== 'other')) {
    const fetched = yield* repository.run(fetchWords(repository.url, target, args), {
      incidental: !args.bare || mayHaveMoved || (commit !== undefined && !isBehind),
    });
    if (fetched)
      commit =
        (await repository.commit(local)) ??
        fail(`Failed to checkout ${args.version}: the repository has no such version`);
    else commit = target.commit ?? commit ?? target.name;
    if (fetched && args.verify_commit) await verifySignature(repository, target, commit, args);
  } else if (args.verify_commit) await verifySignature(repository, target, commit, args);
  if (args.bare) return commit;

  const head = host.readText(join(gitFolder(host, repository.folder, false) ?? '', 'HEAD'))?.trim();
  if (head !== (branch ? `ref: refs/heads/${branch}` : commit) || (before !== undefined && before !== commit)) {
    const words = ['checkout', '--force', ...(branch ? ['-B', branch, local] : ['--detach', commit]), '--'];
    const same = before === commit;
    yield* repository.run(words, {
      incidental: same,
      diff: !same && (await diffBetween(host, repository, before, commit)),
    });
  }
  // As under Ansible, this ends a merge that was left half done, and sets ORIG_HEAD.
  if (branch) yield* repository.run(['reset', '--hard', commit], { incidental: true });
  return commit;
}

async function* updateSubmodules(host: Host, repository: Repository, args: GitArgs): Changes<boolean> {
  if (!args.recursive || args.bare || !host.exists(join(repository.folder, '.gitmodules'))) return false;
  const status = (): Promise<string> => repository.ask('submodule', 'status', '--recursive');
  const before = await status();
  if (!args.track_submodules && !/^[-+U]/m.test(before)) return false;
  yield* repository.run(['submodule', 'sync', '--recursive'], { incidental: true });
  const options = flags({ '--remote': args.track_submodules, '--force': args.force });
  const done = yield* repository.run(['submodule', 'update', '--init', '--recursive', ...options]);
  return done ? before !== (await status()) : !args.track_submodules;
}

/** Readies a clone that is there for an update, and gives the result keys of what that took. */
async function* prepare(
  host: Host,
  repository: Repository,
  own: string,
  before: string | undefined,
  args: GitArgs,
): Changes<Result> {
  const { folder, url } = repository;
  const status = [
    'status',
    '--porcelain',
    '--untracked-files=no',
    ...flags({ '--ignore-submodules': args.track_submodules }),
  ];
  const modified = !args.bare && (await repository.ask(...status)) !== '';
  if (modified && !args.force) fail(`Local modifications exist in the destination: ${folder} (force=no).`, { before });
  if (modified) yield* repository.run(['reset', '--hard', 'HEAD']);

  const plain = (address: string): string => withoutLogin(address.trim()).replace(/^file:\/\/|\/+$/g, '');
  const stored = await repository.query(['config', '--get', `remote.${args.remote}.url`]);
  const moved = plain(stored.stdout) !== plain(url);
  if (moved) yield* repository.run(['remote', stored.rc === 0 ? 'set-url' : 'add', '--', args.remote, url]);

  const wanted = args.separate_git_dir && host.realPath(resolve(args.separate_git_dir));
  const relocated = wanted && wanted !== host.realPath(own);
  if (relocated) yield* repository.run(['init', `--separate-git-dir=${wanted}`]);
  return {
    changed: modified || moved || Boolean(relocated),
    remote_url_changed: moved,
    ...(modified && { msg: `Local modifications exist in the destination: ${folder}` }),
    ...(relocated && { git_dir_before: own, git_dir_now: wanted }),
  };
}

async function* exportTree(
  host: Host,
  repository: Repository,
  commit: string,
  { archive, archive_prefix }: GitArgs,
): Changes<boolean> {
  if (!archive) return false;
  const format =
    /\.(zip|tar|tar\.gz|tgz)$/.exec(archive)?.[1] ?? fail("'archive' must end with .zip, .tar, .tar.gz or .tgz");
  // In check mode the commit may not have been fetched.
  if (!(await repository.commit(commit))) return true;
  const file = join(host.scratch(), 'archive');
  await repository.ask('archive', `--format=${format}`, `--prefix=${archive_prefix ?? ''}`, `--output=${file}`, commit);
  return (yield* ensureFile(host, archive, { file }, { diff: false })).changed;
}

export default defineModule({
  name: 'ansible.builtin.git',
  summary: 'Check out a version of a git repository.',
  notes: ['A login in an http or https address reaches git by the environment, and is not stored in the clone.'],
  params: gitParams,
  rules: {
    exclusive: [
      ['separate_git_dir', 'bare'],
      ['accept_hostkey', 'accept_newhostkey'],
    ],
    requiredBy: [['archive_prefix', ['archive']]],
  },

  async *converge(args, host, task) {
    if (!args.dest && args.clone) fail('the destination directory must be specified unless clone=no');
    if (args.version.startsWith('-')) fail(`'${args.version}' is not a version`);
    const repository = new Repository(host, args, resolve(args.dest ?? host.scratch()));
    const own = gitFolder(host, repository.folder, args.bare);
    const before = own && (await repository.commit('HEAD'));
    if (own && !args.update) {
      return { before, after: before, changed: yield* exportTree(host, repository, 'HEAD', args) };
    }
    const prepared = own ? yield* prepare(host, repository, own, before, args) : { changed: true };
    const target = await findTarget(repository, args);
    if (!own && !(args.clone && (yield* clone(repository, target, args, task)))) {
      return { changed: true, before: null, after: target.commit ?? target.name };
    }
    if (!own && args.refspec) yield* repository.run(fetchWords(repository.url, target, args));
    const commit = yield* moveTo(host, repository, target, before, args);
    const after = args.bare ? await repository.commit('HEAD') : commit;
    const submodules = yield* updateSubmodules(host, repository, args);
    const exported = yield* exportTree(host, repository, commit, args);
    const changed =
      Boolean(prepared.changed) ||
      before !== (args.bare && args.version === 'HEAD' ? commit : after) ||
      submodules ||
      exported;
    return { ...prepared, changed, before: before ?? null, after, submodules_changed: submodules || undefined };
  },
});
