import { execFileSync } from 'node:child_process';
import { TESTHOST } from './hosts.ts';

export default function prepare() {
  if (process.getuid() !== 0) throw new Error('The system tests boot hosts with systemd-nspawn, so they need root.');
  execFileSync(TESTHOST, ['setup'], { stdio: 'inherit' });
}
