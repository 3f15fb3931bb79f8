import { type Args, bool, int, path, raw, str, strings } from '../../../module/params.ts';

export const gitParams = {
  repo: str("The repository's address.", { required: true, aliases: ['name'] }),
  dest: path('The folder to check it out in. Needed unless `clone` is false.'),
  version: str('`HEAD`, a branch, a tag or a commit.', { default: 'HEAD' }),
  remote: str("The remote's name.", { default: 'origin' }),
  refspec: str('One more refspec to fetch.'),
  clone: bool('Clone it if it is not there.', { default: true }),
  update: bool('Bring a clone that is there up to date.', { default: true }),
  force: bool('Discard changes to tracked files.', { default: false }),
  depth: int('Fetch only this many commits.'),
  single_branch: bool('Clone only the history of `version`.', { default: false }),
  bare: bool('Make a repository with no working tree.', { default: false }),
  reference: str('A local repository to borrow objects from.'),
  separate_git_dir: path('Where to keep what is otherwise in `.git`.'),
  recursive: bool('Check out submodules too.', { default: true }),
  track_submodules: bool("Take each submodule's newest commit, not the recorded one.", { default: false }),
  key_file: path('The private key for SSH.'),
  ssh_opts: str('More options for ssh.'),
  accept_hostkey: bool('Accept any host key, a changed one too.', { default: false }),
  accept_newhostkey: bool('Accept the key of a host that is not known yet.', { default: false }),
  verify_commit: bool('Require a good GPG signature on the commit, or on its annotated tag.', { default: false }),
  gpg_allowlist: strings('The fingerprints of the only keys that may have signed.', {
    default: [],
    aliases: ['gpg_whitelist'],
  }),
  archive: path('A `.zip`, `.tar`, `.tar.gz` or `.tgz` file to export the tree to.'),
  archive_prefix: str('What to put before each path in it.'),
  executable: path('The git to use.'),
  umask: raw('The umask to work with, in octal.'),
};

export type GitArgs = Args<typeof gitParams>;
