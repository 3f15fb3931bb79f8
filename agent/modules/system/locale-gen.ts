import type { Host } from '../../host/host.ts';
import { ensureFile } from '../../module/ensure.ts';
import { ended, joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, strings } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';

const LIST = '/etc/locale.gen';
const COMPILED = '/usr/lib/locale';
const SUPPORTED = ['/usr/share/i18n/SUPPORTED', '/usr/local/share/i18n/SUPPORTED'];

/** glibc names a compiled locale with its character set in lower case and without punctuation. */
function compiledName(name: string): string {
  return name.replace(/\.([^@]*)/, (_, charset: string) => `.${charset.toLowerCase().replace(/[^a-z\d]/g, '')}`);
}

/**
 * The names in glibc's archive. Its header gives the place and size of a hash table, whose entries hold a hash, the
 * place of a name and that of its data. The names follow, and all this is a small part of the file.
 */
function archived(host: Host): string[] {
  const path = `${COMPILED}/locale-archive`;
  let head = Buffer.alloc(0);
  const word = (at: number): number => (head[0] === 0xde ? head.readUInt32BE(at) : head.readUInt32LE(at));
  for (const chunk of host.exists(path) ? host.chunks(path) : []) {
    head = Buffer.concat([head, chunk]);
    if (head.length < 28 || head.length < word(20) + word(24)) continue;
    const entries = Array.from({ length: word(16) }, (_, index) => word(8) + index * 12).filter((at) => word(at + 8));
    return entries.map((at) => head.toString('latin1', word(at + 4), head.indexOf(0, word(at + 4))));
  }
  return [];
}

export default defineModule({
  name: 'community.general.locale_gen',
  summary: 'Generate or remove locales, through /etc/locale.gen.',
  params: {
    name: strings('Locales such as `en_GB.UTF-8`.', { required: true }),
    state: choice('Whether they should exist.', ['present', 'absent'], { default: 'present' }),
  },

  async *converge({ name: names, state }, host) {
    const lines = readLines(host, LIST) ?? fail(`${LIST} is missing. Is the package "locales" installed?`);
    host.manages(LIST);
    const compiled = new Set(['C', 'POSIX', ...host.list(COMPILED), ...archived(host)].map(compiledName));
    const exists = (name: string): boolean => compiled.has(compiledName(name));
    const supported = SUPPORTED.flatMap((path) => host.readText(path)?.split('\n') ?? []);
    const entryOf = (name: string): string | undefined => supported.find((entry) => entry.startsWith(`${name} `));
    const unknown = names.filter((name) => !exists(name) && !entryOf(name));
    if (unknown.length > 0) fail(`These locales are not available on this host: ${unknown.join(', ')}`);

    const wanted = state === 'present';
    if (names.some((name) => exists(name) !== wanted)) {
      const bare = (line: string): string => line.replace(/^#?[ \t]*/, '');
      const named = (line: string): string | undefined => names.find((name) => bare(line).startsWith(`${name} `));
      const edited = lines.map((line) => ended(named(line) ? `${wanted ? '' : '# '}${bare(line)}` : line));
      const unlisted = wanted ? names.filter((name) => !lines.some((line) => named(line) === name)) : [];
      const added = unlisted.flatMap((name) => entryOf(name) ?? []).map((entry) => `${entry}\n`);
      yield* ensureFile(host, LIST, joinLines([...edited, ...added]), { diff: false });
      yield* run([program(host, 'locale-gen')]);
    }
    return { name: names, mechanism: 'glibc', ubuntu_mode: false };
  },
});
