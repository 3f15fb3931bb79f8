import { osRelease } from '../../../facts/distribution.ts';
import { Machine } from '../../../facts/machine.ts';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { ensureFile } from '../../../module/ensure.ts';
import { fail } from '../../../module/module.ts';
import { download } from '../../network/download.ts';
import { normalId } from '../openpgp.ts';
import { receiveKey } from './keyserver.ts';

/** An archive on Launchpad, from `ppa:owner/name`. */
interface Ppa {
  readonly owner: string;
  readonly name: string;
  readonly codename: string;
}

export function parsePpa(host: Host, repo: string, given: string | undefined): Ppa {
  const [, owner, name = 'ppa'] = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(repo) ?? [];
  if (!owner) fail(`Invalid repository string: ${repo}`);
  const { UBUNTU_CODENAME, VERSION_CODENAME } = osRelease(new Machine(host.env));
  const codename = given || UBUNTU_CODENAME || VERSION_CODENAME;
  return { owner, name, codename: codename || fail("This host's release has no codename; give `codename`") };
}

export function ppaSource({ owner, name, codename }: Ppa): string {
  return `deb https://ppa.launchpadcontent.net/${owner}/${name}/ubuntu ${codename} main`;
}

export async function* trustPpa(host: Host, { owner, name }: Ppa, validateCerts: boolean): Changes {
  const url = `https://api.launchpad.net/1.0/~${owner}/+archive/${name}`;
  const about = host.readText(await download(host, url, { validateCerts, headers: { accept: 'application/json' } }));
  const id = normalId(/"signing_key_fingerprint":\s*"(\w+)"/.exec(about ?? '')?.[1] ?? '');
  if (!id) fail(`Launchpad names no signing key for ppa:${owner}/${name}`);
  const key = await receiveKey(host, 'hkp://keyserver.ubuntu.com:80', id, validateCerts);
  const file = `/etc/apt/trusted.gpg.d/${`${owner}-ubuntu-${name}`.replace(/[^\w-]/g, '_')}.gpg`;
  yield* ensureFile(host, file, key, { mode: 0o644, diff: false });
}
