import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { ensureAbsent, ensureDirectory, ensureFile } from '../../../module/ensure.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, int, listOf, permissions, str, strings } from '../../../module/params.ts';
import { download } from '../../network/download.ts';
import { isArmoured, readKeys } from '../openpgp.ts';

const KEYRINGS = '/etc/apt/keyrings';

/** Each is a field of sources.list(5). */
const fields = {
  name: str('Names the source, its file and its key file.', { required: true }),
  types: listOf(choice('Binary packages, sources, or both.', ['deb', 'deb-src']), { default: ['deb'] }),
  uris: strings("The archive's addresses."),
  suites: strings('Releases, or a path that ends with `/`.'),
  components: strings('Sections, such as `main`.'),
  architectures: strings('The architectures to fetch.'),
  signed_by: str('The key: a URL, a path, fingerprints, or the armoured key itself.'),
  enabled: bool('Whether apt uses the source.'),
  trusted: bool('Trust it whatever its signatures.'),
  languages: strings('The translations to fetch.'),
  targets: strings('The kinds of index to fetch.'),
  pdiffs: bool('Update indexes by patches.'),
  by_hash: bool('Fetch indexes by their hash.'),
  allow_insecure: bool('Accept it unsigned.'),
  allow_weak: bool('Accept weak signatures.'),
  allow_downgrade_to_insecure: bool('Accept it unsigned after it has been signed.'),
  check_date: bool('Refuse a Release file from the future.'),
  check_valid_until: bool('Refuse an outdated Release file.'),
  date_max_future: int('How many seconds a Release file may be ahead.'),
  inrelease_path: str('Where the InRelease file is, from its usual place.'),
};

const SPELLINGS: Readonly<Record<string, string>> = { name: 'X-Repolib-Name', uris: 'URIs' };

function fieldText(name: string, value: string | number | boolean | string[]): string {
  const label = SPELLINGS[name] ?? name.replaceAll('_', '-').replace(/\b\w/g, (letter) => letter.toUpperCase());
  const text = typeof value === 'boolean' ? (value ? 'yes' : 'no') : [value].flat().join(' ');
  if (!text.includes('\n')) return `${label}:${text && ' '}${text}\n`;
  const lines = text.trim().split('\n');
  return `${label}:\n${lines.map((line) => `    ${line.trim() || '.'}\n`).join('')}`;
}

async function* saveKey(host: Host, url: string, slug: string): Changes<string> {
  const key = host.read(await download(host, url)) ?? Buffer.alloc(0);
  if (readKeys(key).length === 0) fail('signed_by does not lead to a public key');
  const file = `${KEYRINGS}/${slug}.${isArmoured(key) ? 'asc' : 'gpg'}`;
  if (!host.exists(KEYRINGS)) yield* ensureDirectory(host, KEYRINGS, { mode: 0o755, diff: false });
  yield* ensureFile(host, file, key, { mode: 0o644, diff: false });
  return file;
}

export default defineModule({
  name: 'ansible.builtin.deb822_repository',
  summary: "Add or remove a source in apt's `.sources` format, with its key.",
  notes: ['It does not update the package lists; follow it with `apt: update_cache=true`.'],
  params: {
    ...fields,
    state: choice('Whether the source is there.', ['absent', 'present'], { default: 'present' }),
    mode: permissions("The file's permissions.", { default: '0644' }),
    install_python_debian: bool('Has nothing to install: python3-debian is not needed.', { default: false }),
  },

  async *converge(args, host) {
    const slug = args.name
      .toLowerCase()
      .replace(/[_\s]+/g, '-')
      .replace(/[^a-z0-9-]/g, '');
    const dest = `/etc/apt/sources.list.d/${slug}.sources`;
    if (args.state === 'absent') {
      for (const file of [dest, `${KEYRINGS}/${slug}.asc`, `${KEYRINGS}/${slug}.gpg`])
        yield* ensureAbsent(host, file, { diff: false });
      return { repo: null, dest, key_filename: `${KEYRINGS}/${slug}.gpg` };
    }
    const keyUrl = /^\w+:\/\//.test(args.signed_by ?? '') ? args.signed_by : undefined;
    const keyFile = keyUrl && (yield* saveKey(host, keyUrl, slug));
    const values = { ...args, signed_by: keyFile ?? args.signed_by };
    const names = (Object.keys(fields) as (keyof typeof fields)[]).sort();
    const repo = names.map((name) => (values[name] === undefined ? '' : fieldText(name, values[name]))).join('');
    yield* ensureFile(host, dest, repo, { mode: args.mode, diff: false });
    return { repo, dest, key_filename: keyFile ?? (args.signed_by?.startsWith('/') ? args.signed_by : null) };
  },
});
