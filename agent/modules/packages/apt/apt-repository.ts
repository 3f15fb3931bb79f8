import { dirname, resolve } from 'node:path';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { ensureAbsent, ensureDirectory, ensureFile } from '../../../module/ensure.ts';
import { asBytes, asText, ended, joinLines, readLines } from '../../../module/lines.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, permissions, str } from '../../../module/params.ts';
import { retryParams, updateLists } from './lists.ts';
import { parsePpa, ppaSource, trustPpa } from './ppa.ts';

const FOLDER = '/etc/apt/sources.list.d';

/** One file's lines, as they are and as they should be. A file with no lines does not exist. */
interface Edit {
  readonly file: string;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

function parseLine(line: string): { source: string | undefined; enabled: boolean } {
  const [, hash, text = ''] = /^\s*(#?)([^#]*)/.exec(line) ?? [];
  const source = text.trim().split(/\s+/).join(' ');
  return { source: /^deb(-src)? /.test(source) ? source : undefined, enabled: !hash };
}

function nameFor(text: string): string {
  const address =
    text
      .replace(/\[[^\]]+\]|\w+:\/\//g, '')
      .trim()
      .split(/\s+/)
      .find((word) => !/^deb(-src)?$/.test(word)) ?? '';
  return (address.slice(address.indexOf('@') + 1).match(/[a-zA-Z0-9]+/g) ?? []).join('_');
}

function plan(host: Host, source: string, present: boolean, newFile: string): Edit[] {
  const lists = host.list(FOLDER).filter((name) => name.endsWith('.list'));
  const files = ['/etc/apt/sources.list', ...lists.map((name) => `${FOLDER}/${name}`)];
  const holds = (line: string, enabled: boolean): boolean => {
    const parsed = parseLine(line);
    return parsed.source === source && parsed.enabled === enabled;
  };
  const holding = (enabled: boolean): Omit<Edit, 'after'>[] =>
    files
      .map((file) => ({ file, before: readLines(host, file) ?? [] }))
      .filter(({ before }) => before.some((line) => holds(line, enabled)));
  const active = holding(true);
  if (!present) return active.map((edit) => ({ ...edit, after: edit.before.filter((line) => !holds(line, true)) }));
  if (active.length > 0) return [];
  const [disabled] = holding(false);
  if (disabled) {
    const at = disabled.before.findIndex((line) => holds(line, false));
    return [
      {
        ...disabled,
        after: disabled.before.map((line, index) => (index === at ? line.replace(/^\s*#\s*/, '') : line)),
      },
    ];
  }
  const before = readLines(host, newFile) ?? [];
  return [{ file: newFile, before, after: [...before.map(ended), `${source}\n`] }];
}

async function* write(host: Host, { file, before, after }: Edit, mode: number | string | undefined): Changes {
  const header = (lines: readonly string[]): string => (lines.length > 0 ? file : '/dev/null');
  // Ansible shows only a file that comes or goes.
  const diff = (before.length === 0 || after.length === 0) && {
    before: asText(before.join('')),
    after: asText(after.join('')),
    beforeHeader: header(before),
    afterHeader: header(after),
    restricted: [...before, ...after].some((line) => /:\/\/[^/\s]*@/.test(line)),
  };
  if (after.length === 0) yield* ensureAbsent(host, file, { diff });
  else {
    yield* ensureDirectory(host, dirname(file), { diff: false });
    yield* ensureFile(host, file, joinLines(after), { mode: mode ?? (before.length > 0 ? undefined : 0o644), diff });
  }
}

export default defineModule({
  name: 'ansible.builtin.apt_repository',
  summary: "Add or remove a one-line source in apt's `.list` files.",
  notes: ['If the package lists cannot be updated with the new source, it is taken out again.'],
  params: {
    repo: str('A `deb` or `deb-src` line, or `ppa:owner/name`.', { required: true }),
    state: choice('Whether the source is there.', ['absent', 'present'], { default: 'present' }),
    filename: str("The file for a new source, without `.list`. It is named after the source's address otherwise."),
    mode: permissions("The file's permissions. A new one gets 0644."),
    codename: str("The release to take from a PPA, in place of the host's."),
    update_cache: bool('Update the package lists after a change.', { default: true, aliases: ['update-cache'] }),
    ...retryParams,
    validate_certs: bool("Verify Launchpad's certificate.", { default: true }),
    install_python_apt: bool('Has nothing to install: python3-apt is not needed.', { default: true }),
  },

  async *converge(args, host) {
    const { repo, state } = args;
    const ppa = repo.startsWith('ppa:') ? parsePpa(host, repo, args.codename) : undefined;
    const { source, enabled } = parseLine(asBytes(ppa ? ppaSource(ppa) : repo));
    if (!source || !enabled) fail(`Invalid repository string: ${repo}`);
    const name = args.filename ?? nameFor(ppa ? `${repo}_${ppa.codename}` : source);
    const edits = plan(host, source, state === 'present', resolve(FOLDER, `${name}.list`));

    if (ppa && state === 'present' && edits.length > 0) yield* trustPpa(host, ppa, args.validate_certs);
    for (const edit of edits) yield* write(host, edit, args.mode);
    try {
      if (edits.length > 0 && args.update_cache) yield* updateLists(host, args);
    } catch (error) {
      for (const { file, before, after } of edits)
        yield* write(host, { file, before: after, after: before }, undefined);
      throw error;
    }
    const emptied = (side: 'before' | 'after'): string[] =>
      edits.filter((edit) => edit[side].length === 0).map(({ file }) => file);
    return { repo, state, sources_added: emptied('before'), sources_removed: emptied('after') };
  },
});
