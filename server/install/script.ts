import { createHash, createPublicKey } from 'node:crypto';
import { INSTALL_FOLDER } from '#shared/installation.ts';
import { LEAST_NODE } from '#shared/program.ts';
import { quote } from '#shared/python/shlex.ts';
import { INSTALL_ROUTES, type ReleaseFile } from '#shared/wire/release.ts';
import type { Fleet } from '../fleet.ts';
import type { Releases } from './releases.ts';
import { PLATFORMS } from './runtimes.ts';

type Server = Pick<Fleet, 'url' | 'tls' | 'keys'>;

/** curl checks a pinned key even when told not to check the chain, and a key does not care what the clock says. */
function curl({ url, tls, keys }: Server): string {
  if (tls !== 'pinned' || !url.startsWith('https:')) return 'curl -fsS';
  const key = createPublicKey(keys.serverKey).export({ type: 'spki', format: 'der' });
  return `curl -fsSk --pinnedpubkey sha256//${createHash('sha256').update(key).digest('base64')}`;
}

/** The one line. Unlike a pipe into sh, it fails when the download does; and `ps` does not show the join string. */
export function installLine(server: Server, joinString: string): string {
  return `TOWLINE_JOIN=${joinString} sh -c "$(${curl(server)} ${quote(server.url + INSTALL_ROUTES.script)} || echo exit 1)"`;
}

function checksums(files: readonly ReleaseFile[]): string {
  return files.map(({ hash, path }) => `${hash}  ${path}`).join('\n');
}

/** All of it is in a function, so that a script that was cut short does nothing. */
export async function installScript(server: Server, releases: Releases): Promise<string> {
  const { version, files } = await releases.release('');
  const cases = await Promise.all(
    Object.values(PLATFORMS).map(async ({ platform, machine }) => {
      const node = (await releases.release(platform)).files.find(({ path }) => path === 'node');
      return node ? `    'Linux ${machine}') runtime=${node.hash} ;;\n` : '';
    }),
  );
  return `#!/bin/sh
# Installs the Towline ${version} agent, joins with TOWLINE_JOIN, and starts it.
# TOWLINE_NAME names the host, for a reusable join string. TOWLINE_TIMER=1 sets up the timer instead of the daemon.
fail() { echo "towline: $*" >&2; exit 1; }

# Node links to libatomic, which a minimal system lacks.
install_libatomic() {
  echo "Installing libatomic, which Node needs"
  if command -v apt-get >/dev/null; then
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -yqq -o DPkg::Lock::Timeout=300 libatomic1 >/dev/null
  elif command -v dnf >/dev/null; then dnf install -yq libatomic
  else false
  fi
}

main() {
  set -eu
  umask 022
  [ "$(id -u)" = 0 ] || fail "run this line as root"
  [ -n "\${TOWLINE_JOIN:-}" ] || fail "TOWLINE_JOIN is not set. 'towline token HOST' on the server prints the whole line."
  [ -d /run/systemd/system ] || fail "this host does not run systemd"
  case $(uname -sm) in
${cases.join('')}    *) fail "the server has no Node runtime for $(uname -sm). For x86_64 and aarch64, add the official build there with 'towline server add-runtime FILE'." ;;
  esac
  sums="${checksums(files)}
$runtime  node"

  mkdir -p ${INSTALL_FOLDER}/releases
  release=$(mktemp -d ${INSTALL_FOLDER}/releases/${version}-XXXXXX)
  trap 'cd /; rm -rf "$release"; rmdir ${INSTALL_FOLDER}/releases ${INSTALL_FOLDER} 2>/dev/null || true' EXIT
  trap 'exit 1' HUP INT TERM
  cd "$release"
  echo "Downloading Towline ${version}"
  {
    printf 'header = "Authorization: Bearer %s"\\n' "$TOWLINE_JOIN"
    echo "$sums" | while read -r hash path; do
      printf 'url = "%s/%s"\\noutput = "%s"\\n' ${quote(server.url + INSTALL_ROUTES.files)} "$hash" "$path"
    done
  } | ${curl(server)} --globoff --fail-early --create-dirs --retry 5 --speed-limit 1 --speed-time 60 --config - ||
    fail "the download failed. A 401 means that the join string has expired."
  echo "$sums" | sha256sum -c --quiet || fail "a file does not match its checksum"
  chmod -R u=rwX,go=rX .
  chmod 755 node bin/towline
  if ./node --version 2>&1 | grep -q libatomic; then
    install_libatomic </dev/null || fail "Node needs libatomic.so.1. Install the package that holds it, and run this line again."
  fi
  # If it came with another package, an autoremove would take it from under the agent.
  apt-mark manual libatomic1 >/dev/null 2>&1 || true
  bin/towline --version >/dev/null || fail "the server's Node runtime does not run here. It must be Node ${LEAST_NODE} or later, and needs glibc 2.28 and libstdc++."

  echo "$TOWLINE_JOIN" | bin/towline agent join - \${TOWLINE_NAME:+--name "$TOWLINE_NAME"}
  trap - EXIT
  bin/towline agent install \${TOWLINE_TIMER:+--timer}
}

main
`;
}
