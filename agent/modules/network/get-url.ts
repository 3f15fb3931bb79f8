import { getHashes } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Host, Request } from '../../host/host.ts';
import { ensureAttributes, ensureFile } from '../../module/ensure.ts';
import { fileParams } from '../../module/file-params.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, int, path, str } from '../../module/params.ts';
import { describeResponse, download, fileNameOf, nameInUrl, requireBody, secondsSince } from './download.ts';
import { freshness, requestFrom, requestParams } from './params.ts';

interface Checksum {
  readonly algorithm: string;
  readonly digest: string;
}

/** Reads the output of `sha256sum`, its BSD form, or a bare digest. */
function digestListed(list: string, name: string): string | undefined {
  const lines = list
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length === 1 && !/\s/.test(lines.join())) return lines.join();
  for (const line of lines) {
    const { file, digest } =
      (/^[\w-]+ ?\((?<file>.*)\) ?= (?<digest>\w+)$/.exec(line) ?? /^(?<digest>\w+)\s+\*?(?<file>.*)/.exec(line))
        ?.groups ?? {};
    if (file?.replace(/^[./]+/, '') === name.replace(/^\.+/, '')) return digest;
  }
  return undefined;
}

async function checksumFrom(host: Host, written: string, request: Request): Promise<Checksum> {
  const [, name, given] = /^([^:]+):(.*)/s.exec(written) ?? [];
  if (!name || !given) fail('The checksum parameter has to be in format <algorithm>:<checksum>');
  const algorithm = name.toLowerCase().replace('_', '-');
  if (!getHashes().includes(algorithm)) fail(`Could not hash with algorithm '${name}'`);
  let digest: string | undefined = given;
  if (/^(https?|ftp|file):\/\//.test(given)) {
    const { url, ...options } = request;
    const file = nameInUrl(url);
    digest = digestListed(host.readText(await download(host, given, options)) ?? '', file);
    if (!digest) fail(`Unable to find a checksum for file '${file}' in '${given}'`);
  }
  digest = digest.replace(/\W/g, '').toLowerCase();
  return /^[0-9a-f]+$/.test(digest) ? { algorithm, digest } : fail('The checksum format is invalid');
}

export default defineModule({
  name: 'ansible.builtin.get_url',
  summary: 'Download a file.',
  notes: [
    'Check mode downloads to a scratch file, so that it can tell whether the content would change.',
    'As in Ansible, a file that the server calls up to date keeps its owner and mode. With `checksum` or `force` they are always set.',
  ],
  params: {
    ...requestParams,
    dest: path('The file, or a folder to put it in under its own name.', { required: true }),
    checksum: str(
      '`algorithm:digest`, or `algorithm:URL` of a list of digests. A file that has it is not fetched again.',
    ),
    force: bool('Download even if the file is there and no older.', { default: false }),
    timeout: int('The longest silence, in seconds.', { default: 10 }),
    tmp_dest: path('A folder to download into first.'),
    backup: bool('Keep a dated copy of the old file beside it.', { default: false }),
    ...fileParams,
  },

  async *converge(args, host) {
    const { url, tmp_dest: folder } = args;
    if (folder && !host.stat(folder)?.isDirectory()) fail(`${folder} directory does not exist.`);
    const checksum = args.checksum ? await checksumFrom(host, args.checksum, requestFrom(args, {})) : undefined;
    const options = { ...args, diff: false } as const;
    const known = { url, dest: args.dest, checksum_dest: null, checksum_src: null, elapsed: 0 };
    const old = host.stat(args.dest);
    if (old?.isFile() && checksum && !args.force && host.digest(args.dest, checksum.algorithm) === checksum.digest) {
      const changed = yield* ensureAttributes(host, args.dest, options);
      return { ...known, msg: `file already exists${changed ? ' but file attributes changed' : ''}` };
    }

    if (!old && !host.exists(dirname(args.dest))) fail(`Destination ${dirname(args.dest)} does not exist`, known);
    const start = Date.now();
    const headers = freshness(host, args.force || Boolean(checksum && old), args.dest);
    const response = await host.fetch({ ...requestFrom(args, headers), folder });
    const outcome = { url, dest: args.dest, elapsed: secondsSince(start) };
    const answer = { ...outcome, msg: describeResponse(response), status_code: response.status };
    if (response.status === 304 && old?.isFile()) return answer;
    const { file } = requireBody(response, outcome);
    const dest = old?.isDirectory() ? join(args.dest, fileNameOf(response)) : args.dest;
    const got = checksum && host.digest(file, checksum.algorithm);
    if (got !== checksum?.digest)
      fail(`The checksum for ${dest} did not match ${checksum?.digest}; it was ${got}.`, outcome);
    const sums = {
      checksum_dest: host.exists(dest) ? host.digest(dest, 'sha1') : null,
      checksum_src: host.digest(file, 'sha1'),
      md5sum: host.digest(file, 'md5'),
    };
    const { backupFile } = yield* ensureFile(host, dest, { file }, options);
    return { ...answer, ...sums, dest, src: file, backup_file: backupFile };
  },
});
