import { extname } from 'node:path';
import type { Command, CommandResult, Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { fail } from '../../module/module.ts';
import { program } from '../../module/run.ts';

const COMPRESSORS: Readonly<Record<string, string>> = { '.gz': 'gzip', '.bz2': 'bzip2', '.xz': 'xz', '.zst': 'zstd' };

// A dump can be far larger than the scratch folder, so it is piped to a draft beside its target. A dump that fails
// leaves the last good one in place, and a new one keeps the old one's permissions.
const DUMP = `set -eC -o pipefail
target=$1 compress=$2 draft="\${1%/*}/.\${1##*/}.$$"
shift 2
trap 'rm -f -- "$draft"' EXIT
exec 3> "$draft"
if [[ -f $target ]]; then chmod --reference="$target" /dev/fd/3; chown -f --reference="$target" /dev/fd/3 || true; fi
"$@" | "$compress" >&3
mv -fT -- "$draft" "$target"`;

const RESTORE = 'set -o pipefail; "$1" -dc | "${@:2}"';

function compressorFor(host: Host, path: string): string | undefined {
  const name = COMPRESSORS[extname(path)];
  return name && program(host, name);
}

/** Runs a database's own tool, and fails with what it said. Gives nothing in check mode. */
export async function* runTool(command: Command): Changes<CommandResult | undefined> {
  const { command: result } = yield { kind: 'run', ...command };
  if (result?.rc) fail(result.stderr || `the database's tool ended with code ${result.rc}`, { ...result });
  return result;
}

/** Saves a command's output, compressed as the file's name says. */
export function dumpTo(host: Host, path: string, command: Command): Changes<CommandResult | undefined> {
  const script = [program(host, 'bash'), '-c', DUMP, 'dump', host.realPath(path), compressorFor(host, path) ?? 'cat'];
  return runTool({ ...command, argv: [...script, ...command.argv] });
}

/** Feeds a file to a command, unpacked as its name says. */
export function restoreFrom(host: Host, path: string, command: Command): Changes<CommandResult | undefined> {
  const compressor = compressorFor(host, path);
  const unpacking = compressor ? [program(host, 'bash'), '-c', RESTORE, 'restore', compressor] : [];
  return runTool({ ...command, argv: [...unpacking, ...command.argv], stdin: { file: path } });
}
