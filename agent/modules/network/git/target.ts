import { fail } from '../../../module/module.ts';
import type { GitArgs } from './params.ts';
import type { Repository } from './repository.ts';

/** What `version` means at the remote. */
export interface Target {
  readonly kind: 'branch' | 'tag' | 'other';
  readonly name: string;
  /** Not known ahead for an abbreviated commit, or a name that only `refspec` brings. */
  readonly commit: string | undefined;
}

export async function findTarget(repository: Repository, { version }: GitArgs): Promise<Target> {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(version)) return { kind: 'other', name: version, commit: version };
  const [branch, tag] = [`refs/heads/${version}`, `refs/tags/${version}`];
  const wanted = version === 'HEAD' ? ['HEAD'] : [branch, tag, `${tag}^{}`];
  const listing = await repository.ask('ls-remote', '--symref', '--', repository.url, ...wanted);
  const commits = new Map([...listing.matchAll(/^(\w+)\t(.*)/gm)].map(([, commit, name]) => [name, commit]));
  if (version === 'HEAD') {
    const [name, commit] = [/^ref: refs\/heads\/(.*)\tHEAD$/m.exec(listing)?.[1], commits.get('HEAD')];
    if (!commit) fail(`${repository.url} has no HEAD. Name a branch in 'version'.`);
    return name ? { kind: 'branch', name, commit } : { kind: 'other', name: commit, commit };
  }
  if (commits.has(branch)) return { kind: 'branch', name: version, commit: commits.get(branch) };
  if (commits.has(tag)) return { kind: 'tag', name: version, commit: commits.get(`${tag}^{}`) ?? commits.get(tag) };
  return { kind: 'other', name: version, commit: undefined };
}

/** The options and refspecs that bring the target into a clone. */
export function fetchWords(url: string, { kind, name }: Target, args: GitArgs): string[] {
  const branches = (pattern: string): string =>
    `+refs/heads/${pattern}:refs/${args.bare ? 'heads' : `remotes/${args.remote}`}/${pattern}`;
  const extra = args.refspec ? [args.refspec] : [];
  const narrow = { branch: [branches(name)], tag: [`+refs/tags/${name}:refs/tags/${name}`], other: [] }[kind];
  if (args.depth && narrow.length + extra.length > 0)
    return ['fetch', `--depth=${args.depth}`, '--', url, ...narrow, ...extra];
  const wide = args.single_branch && narrow.length > 0 ? narrow : [branches('*')];
  return ['fetch', '--tags', ...(args.force || args.bare ? ['--force'] : []), '--', url, ...wide, ...extra];
}

export async function verifySignature(
  repository: Repository,
  target: Target,
  commit: string,
  args: GitArgs,
): Promise<void> {
  const tag = `refs/tags/${target.name}`;
  const annotated = target.kind === 'tag' && (await repository.ask('cat-file', '-t', tag)).trim() === 'tag';
  const { rc, stdout, stderr } = await repository.query(
    annotated ? ['verify-tag', '--raw', tag] : ['verify-commit', '--raw', commit],
  );
  if (rc !== 0) fail(`Failed to verify GPG signature of commit/tag "${args.version}"`, { rc, stdout, stderr });
  // The line ends with the primary key's fingerprint, whichever subkey has signed.
  const signer = /^\[GNUPG:\] VALIDSIG .* (\w+)$/m.exec(stderr)?.[1] ?? '';
  const allowed = args.gpg_allowlist.map((one) => one.replace(/\s/g, '').toUpperCase());
  if (allowed.length > 0 && !allowed.includes(signer))
    fail(`The gpg_allowlist does not include the public key "${signer}" for this commit`, { rc, stdout, stderr });
}
