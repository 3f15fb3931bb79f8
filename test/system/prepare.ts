import { execFileSync } from 'node:child_process';
import { TESTHOST } from './hosts.ts';
import { installPostgres } from './postgres.ts';

export default function prepare() {
  if (process.getuid() !== 0) throw new Error('The system tests boot hosts with systemd-nspawn, so they need root.');
  execFileSync(TESTHOST, ['setup'], { stdio: 'inherit' });
  const install = 'apt-get update -q && apt-get install -yq --no-install-recommends chromium fonts-dejavu-core';
  execFileSync('sh', ['-c', `command -v chromium >/dev/null || { ${install}; }`], { stdio: 'inherit' });
  installPostgres();
}
