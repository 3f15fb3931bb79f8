import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isSelfContained } from '#server/install/runtimes.ts';
import { DEB_FOLDER, LAUNCH_SCRIPT } from '#shared/installation.ts';
import { LEAST_NODE } from '#shared/program.ts';
import manifest from '../package.json' with { type: 'json' };

const UNITS = 'towline-agent.service towline-agent.timer towline-server.service';

/** Nothing is enabled, since the package does not know whether this is a server or a host. */
const MAINTAINER_SCRIPTS: Readonly<Record<string, string>> = {
  postinst: `if [ "$1" = configure ] && [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart --no-block ${UNITS}
fi`,
  prerm: `if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
  systemctl --quiet disable --now ${UNITS}
fi`,
  postrm: `if [ "$1" = purge ]; then
  # The server's data stays: it holds the fleet's keys.
  rm -rf /var/lib/towline/agent /var/cache/towline /run/towline
  rmdir /var/lib/towline 2>/dev/null || true
fi
if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi`,
};

const output = resolve(process.argv[2] ?? '.');
const root = mkdtempSync(join(tmpdir(), 'towline-deb-'));

function write(path: string, content: string, mode: number): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content, { mode });
}

function buildDeb(): string {
  const copy = (from: string, to: string): void => cpSync(from, join(root, to), { recursive: true, dereference: true });
  for (const path of ['dist', 'systemd']) copy(path, `${DEB_FOLDER}/${path}`);
  for (const unit of readdirSync('systemd')) copy(`systemd/${unit}`, `lib/systemd/system/${unit}`);
  copy('docs', 'usr/share/doc/towline');
  copy('dist/LICENCES.txt', 'usr/share/doc/towline/LICENCES.txt');
  copy('dist/completions/bash', 'usr/share/bash-completion/completions/towline');
  copy('dist/completions/zsh', 'usr/share/zsh/vendor-completions/_towline');
  copy('dist/completions/fish', 'usr/share/fish/vendor_completions.d/towline.fish');
  write(`${DEB_FOLDER}/bin/towline`, LAUNCH_SCRIPT, 0o755);
  mkdirSync(join(root, 'usr/bin'));
  symlinkSync(`..${DEB_FOLDER.replace('/usr', '')}/bin/towline`, join(root, 'usr/bin/towline'));
  if (isSelfContained()) copy(process.execPath, `${DEB_FOLDER}/node`);
  else symlinkSync('/usr/bin/node', join(root, DEB_FOLDER, 'node'));
  const architecture = execFileSync('dpkg', ['--print-architecture'], { encoding: 'utf8' }).trim();
  const control = {
    Package: manifest.name,
    Version: manifest.version.replace('-', '~'),
    Architecture: architecture,
    Maintainer: 'The Towline project',
    'Installed-Size': Number.parseInt(execFileSync('du', ['-sk', root], { encoding: 'utf8' }), 10),
    Depends: isSelfContained() ? 'libc6 (>= 2.28), libstdc++6, libatomic1' : `nodejs (>= ${LEAST_NODE})`,
    // For a server that follows a git repository. ssh must be able to look up the unit's dynamic user.
    Suggests: 'git, openssh-client, libnss-systemd',
    Section: 'admin',
    Priority: 'optional',
    Description: manifest.description,
  };
  write(
    'DEBIAN/control',
    Object.entries(control)
      .map(([name, value]) => `${name}: ${value}\n`)
      .join(''),
    0o644,
  );
  for (const [name, body] of Object.entries(MAINTAINER_SCRIPTS))
    write(`DEBIAN/${name}`, `#!/bin/sh\nset -e\n${body}\n`, 0o755);
  execFileSync('chmod', ['-R', 'u=rwX,go=rX', root]);
  const file = join(output, `${control.Package}_${control.Version}_${architecture}.deb`);
  execFileSync('dpkg-deb', ['--root-owner-group', '-Zgzip', '-z3', '--build', root, file]);
  return file;
}

try {
  mkdirSync(output, { recursive: true });
  const tarball = execFileSync('npm', ['pack', '--silent', '--ignore-scripts', '--pack-destination', output], {
    encoding: 'utf8',
  });
  console.log(join(output, tarball.trim()));
  console.log(buildDeb());
} finally {
  rmSync(root, { recursive: true, force: true });
}
