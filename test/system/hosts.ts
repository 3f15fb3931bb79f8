import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../support/towline.ts';

export const TESTHOST = join(import.meta.dirname, 'testhost');

function testhost(...args): Promise<{ code: number; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(TESTHOST, args, { maxBuffer: 1 << 28 }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}

async function must(...args) {
  const { code, stdout, stderr } = await testhost(...args);
  if (code !== 0) throw new Error(`${args.join(' ')}: exit ${code}\n${stdout}${stderr}`);
  return stdout.trim();
}

/** Makes Debian packages installable inside the hosts. Call it before booting them. */
export const stock = (...packages) => must('stock', ...packages);

/** Boots a Debian host with real systemd, and this checkout's build as `towline`. A `bare` one lacks even Node's libraries. */
export async function boot(role, { mounts = [], bare = false } = {}) {
  const name = `${role}-${process.pid}`;
  const product = bare ? [] : [`${ROOT}:/mnt/product`, `${realpathSync(process.execPath)}:/mnt/node`];
  await must('down', name);
  const address = await must('up', name, ...product, ...mounts);
  const root = await must('root', name);
  const host = {
    name,
    address,
    /** The folder that holds the host's file system. */
    root,
    /** Runs a shell script as root and gives its output; throws unless it succeeds. */
    sh: (script) => must('exec', name, 'sh', '-ec', script),
    attempt: (script) => testhost('exec', name, 'sh', '-ec', script),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    write(path, content, mode = 0o644) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content, { mode });
    },
    reboot: () => must('reboot', name),
    down: () => must('down', name),
  };
  if (bare) await host.sh('dpkg --purge libatomic1');
  else host.write('/usr/local/bin/towline', '#!/bin/sh\nexec /mnt/node /mnt/product/dist/towline.cjs "$@"\n', 0o755);
  return host;
}

export const playOf = (tasks) => JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]);
