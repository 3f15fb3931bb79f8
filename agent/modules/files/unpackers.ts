import type { Host } from '../../host/host.ts';
import { fail } from '../../module/module.ts';
import { ask, program } from '../../module/run.ts';
import { hasZipMember, tarMembersIn, zipMembersIn } from './archived.ts';

interface Selection {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly extra_opts: readonly string[];
  readonly owner: string | undefined;
  readonly group: string | undefined;
  readonly mode: number | string | undefined;
}

interface Listing {
  /** Ansible's name for the format. */
  readonly handler: string;
  /** The chosen members, by the names that they get. */
  readonly members: readonly string[];
}

export interface Unpacker extends Listing {
  /** Whether a folder holds all the members already. The owner, group and mode are left out where the task sets them. */
  isIn(folder: string): Promise<boolean>;
  unpack(folder: string): Promise<void>;
}

const SIGNATURES: readonly (readonly [start: string, handler: string])[] = [
  ['504b', 'ZipArchive'],
  ['1f8b', 'TgzArchive'],
  ['425a68', 'TarBzipArchive'],
  ['fd377a585a', 'TarXzArchive'],
  ['28b52ffd', 'TarZstdArchive'],
];

/** Options with which tar or unzip would write elsewhere than in the folder that it is given. */
const ESCAPING = /^(-[a-zA-Z]*[PCd:]|--abs|--dir|--one-top-level=(\/|.*\.\.))/;

const ENGLISH = { env: { LC_ALL: 'C.UTF-8' } };

function linesOf(output: string): string[] {
  return output.split('\n').filter(Boolean);
}

async function openTar(host: Host, archive: string, handler: string, selection: Selection): Promise<Unpacker> {
  const { include, exclude, extra_opts, owner, group, mode } = selection;
  const command = (...action: string[]): string[] => [
    program(host, 'tar'),
    ...action,
    ...['--force-local', '--quoting-style=literal', '--show-transformed-names', '-f', archive],
    ...extra_opts,
    ...exclude.map((pattern) => `--exclude=${pattern}`),
    ...(include.length > 0 ? ['--', ...include] : []),
  ];
  const listed = await host.query({ argv: command('--list'), ...ENGLISH });
  if (listed.rc !== 0) fail(`Failed to find handler for "${archive}": ${listed.stderr.trim()}`);
  // Only root can give files away or pass over its umask, so for anyone else those differences will always be there.
  const settled = { Uid: owner || host.uid, Gid: group || host.uid, Mode: mode !== undefined || host.uid };
  return {
    handler,
    members: linesOf(listed.stdout).map((name) => name.replace(/^\/+/, '')),
    async isIn(folder) {
      const { rc, stdout, stderr } = await host.query({ argv: command('--diff', '-C', folder), ...ENGLISH });
      const matters = (line: string): boolean =>
        !settled[/: (Uid|Gid|Mode) differs$/.exec(line)?.[1] as keyof typeof settled];
      return rc < 2 && !/Cannot /.test(stderr) && !linesOf(stdout).some(matters);
    },
    async unpack(folder) {
      await ask(host, command('--extract', '-C', folder), ENGLISH);
    },
  };
}

async function openZip(host: Host, archive: string, { include, exclude, extra_opts }: Selection): Promise<Unpacker> {
  const unzip = program(host, 'unzip');
  const chosen = [archive, ...include, ...(exclude.length > 0 ? ['-x', ...exclude] : [])];
  // A row has the length, method, size, ratio, date, time, CRC and name.
  const rows = [
    ...(await ask(host, [unzip, '-v', ...chosen], ENGLISH)).matchAll(/^ *(\d+)(?: +\S+){5} +([0-9a-f]{8}) {2}(.*)$/gm),
  ];
  const flat = extra_opts.includes('-j');
  const entries = rows
    .map(([, size, crc = '', name = '']) => ({
      size: Number(size),
      crc: Number.parseInt(crc, 16),
      name: flat ? name.replace(/.*\//, '') : name,
    }))
    .filter(({ name }) => name);
  return {
    handler: 'ZipArchive',
    members: entries.map(({ name }) => name.replace(/^\/+/, '')),
    isIn: async (folder) => entries.every((entry) => hasZipMember(host, folder, entry)),
    async unpack(folder) {
      const { rc, stdout, stderr } = await host.query({
        argv: [unzip, '-qo', ...extra_opts, ...chosen, '-d', folder],
        ...ENGLISH,
      });
      // 1 is a warning, after which all was unpacked.
      if (rc > 1) fail(`failed to unpack ${archive}: ${(stderr || stdout).trim()}`, { rc });
    },
  };
}

function handlerOf(host: Host, archive: string): string {
  const [head] = host.chunks(archive);
  if (!head) fail(`Invalid archive '${archive}', the file is 0 bytes`);
  return SIGNATURES.find(([start]) => head.toString('hex', 0, 8).startsWith(start))?.[1] ?? 'TarArchive';
}

/** The archive's members, if reading alone shows that the folder holds them. Patterns and options are the tools' to read. */
export async function findUnpacked(
  host: Host,
  archive: string,
  folder: string,
  { include, exclude, extra_opts, owner, group, mode }: Selection,
): Promise<Listing | undefined> {
  const options = /^(?:--strip(?:-components)?[= ](\d+))?$/.exec(extra_opts.join(' '));
  if (!options || include.length + exclude.length > 0) return undefined;
  const handler = handlerOf(host, archive);
  let members: string[] | undefined;
  if (handler === 'ZipArchive' && extra_opts.length === 0) members = await zipMembersIn(host, archive, folder);
  else if (handler === 'TarArchive' || handler === 'TgzArchive') {
    const root = host.uid === 0;
    members = await tarMembersIn(host, archive, folder, {
      gzip: handler === 'TgzArchive',
      strip: Number(options[1] ?? 0),
      compared: { owner: root && !owner, group: root && !group, mode: root && mode === undefined },
    });
  }
  return members && { handler, members };
}

export async function openArchive(host: Host, archive: string, selection: Selection): Promise<Unpacker> {
  const escaping = selection.extra_opts.find((option) => ESCAPING.test(option));
  if (escaping) fail(`extra_opts cannot hold ${escaping}: nothing may be unpacked outside dest`);
  const handler = handlerOf(host, archive);
  const unpacker = await (handler === 'ZipArchive'
    ? openZip(host, archive, selection)
    : openTar(host, archive, handler, selection));
  const climber = unpacker.members.find((name) => name.split('/').includes('..'));
  if (climber) fail(`${archive} holds ${climber}, which would lie outside dest`);
  return unpacker;
}
