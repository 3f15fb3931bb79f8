import type { Host } from '../../../host/host.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, str, strings } from '../../../module/params.ts';
import { program, run } from '../../../module/run.ts';
import { download } from '../../network/download.ts';
import { keyWithId, normalId, type PublicKey, readKeys } from '../openpgp.ts';

/** rpm keeps each key as a package, with the armoured key for its description. */
async function importedKeys(host: Host, rpm: string): Promise<{ name: string; keys: PublicKey[] }[]> {
  const format = '\\n>%{name}-%{version}-%{release}\\n%{description}';
  const { stdout } = await host.query({ argv: [rpm, '--query', 'gpg-pubkey', '--queryformat', format] });
  return stdout
    .split('\n>')
    .slice(1)
    .map((entry) => ({ name: entry.slice(0, entry.indexOf('\n')), keys: readKeys(Buffer.from(entry)) }));
}

export default defineModule({
  name: 'ansible.builtin.rpm_key',
  summary: 'Add or remove a key that rpm trusts.',
  params: {
    key: str('A URL, a file on the host, or the id of a key that rpm has.', { required: true }),
    state: choice('Whether the key is trusted.', ['absent', 'present'], { default: 'present' }),
    fingerprint: strings('Fingerprints, one of which the key must have.'),
    validate_certs: bool("Verify the server's certificate.", { default: true }),
  },

  async *converge({ key, state, fingerprint = [], validate_certs }, host) {
    const rpm = program(host, 'rpm');
    const id = normalId(key);
    const file = id
      ? undefined
      : key.includes('://')
        ? await download(host, key, { validateCerts: validate_certs })
        : key;
    const offered = file ? readKeys(host.read(file) ?? fail(`Not a valid key ${key}`)) : [];
    if (file && offered.length === 0) fail(`Not a public key: ${key}`);
    const ids = id ? [id] : offered.map(({ parts }) => parts[0].fingerprint);
    const imported = await importedKeys(host, rpm);

    if (state === 'absent') {
      const names = imported.filter(({ keys }) => ids.some((one) => keyWithId(keys, one))).map(({ name }) => name);
      if (names.length > 0) yield* run([rpm, '--erase', '--allmatches', ...names]);
      return;
    }
    if (ids.every((one) => imported.some(({ keys }) => keyWithId(keys, one)))) return;
    if (!file) fail('When importing a key, a valid file must be given');
    const has = offered.flatMap(({ parts }) => parts.map((part) => part.fingerprint));
    const wanted = fingerprint.filter(Boolean);
    if (wanted.length > 0 && !wanted.some((one) => has.includes(normalId(one) ?? ''))) {
      fail(
        `The specified fingerprint, '${wanted.join(', ')}', does not match any key fingerprints in '${has.join(', ')}'`,
      );
    }
    yield* run([rpm, '--import', '--', file]);
  },
});
