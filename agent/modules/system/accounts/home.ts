import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Host } from '../../../host/host.ts';
import type { User } from '../../../module/accounts.ts';
import type { Changes } from '../../../module/change.ts';
import { ensureDirectory } from '../../../module/ensure.ts';
import { fail, type Result } from '../../../module/module.ts';
import { run } from '../../../module/run.ts';
import { describeKey, generateKey, parsePublicKey } from '../ssh/keys.ts';
import { homeMode } from './records.ts';
import type { UserArgs } from './user-params.ts';

function ownedBy({ uid, gid }: User): { owner: string; group: string } {
  return { owner: String(uid), group: String(gid) };
}

/** Makes the missing home of a user who exists. It is root's alone until it is filled. */
export async function* restoreHome(host: Host, user: User, path: string, skeleton = '/etc/skel'): Changes {
  const home = host.realPath(path);
  yield* ensureDirectory(host, dirname(home), { diff: false });
  yield { kind: 'mkdir', path: home, attributes: { mode: 0o700 }, diff: false };
  const files = host.list(skeleton).map((name) => resolve(skeleton, name));
  if (files.length > 0) yield* run(['cp', '-a', '--', ...files, home]);
  yield* run(['chown', '-hR', `${user.uid}:${user.gid}`, '--', home]);
  yield { kind: 'attributes', path: home, attributes: { mode: homeMode(host) }, diff: false };
}

export async function* ensureSshKey(host: Host, user: User, args: UserArgs): Changes<Result> {
  const file = resolve(user.home, args.ssh_key_file ?? `.ssh/id_${args.ssh_key_type}`);
  const owner = ownedBy(user);
  if (args.force || !(host.lstat(file) || host.lstat(`${file}.pub`))) {
    if (!host.exists(dirname(file))) {
      if (!args.create_home && !host.exists(user.home)) fail(`User ${user.name} home directory does not exist`);
      yield { kind: 'mkdir', path: dirname(file), attributes: { ...owner, mode: 0o700 }, diff: false };
    }
    const pair = await generateKey(host, {
      type: args.ssh_key_type,
      bits: args.ssh_key_bits || undefined,
      comment: args.ssh_key_comment ?? `ansible-generated on ${hostname()}`,
      passphrase: args.ssh_key_passphrase,
    });
    yield { kind: 'write', path: file, content: pair.secret, attributes: { ...owner, mode: 0o600 }, diff: false };
    yield {
      kind: 'write',
      path: `${file}.pub`,
      content: pair.public,
      attributes: { ...owner, mode: 0o644 },
      diff: false,
    };
  }
  const line = host.readText(host.realPath(`${file}.pub`))?.trim();
  const key = parsePublicKey(line ?? '');
  const facts = key && (await describeKey(key.blob));
  return {
    ssh_key_file: file,
    ssh_public_key: line ?? null,
    ssh_fingerprint: facts
      ? `${facts.bits} ${facts.fingerprint} ${key.comment || 'no comment'} (${facts.type.toUpperCase()})`
      : '',
  };
}
