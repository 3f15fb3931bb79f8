import { statSync } from 'node:fs';
import { orNothing } from './machine.ts';

/** Only root may look at the first process's root, so anyone else is taken to be outside. */
export function isChroot(environment: Readonly<Record<string, string>>): boolean {
  const own = statSync('/');
  const first = orNothing(() => statSync('/proc/1/root/.')) ?? own;
  return Boolean(environment.debian_chroot) || own.ino !== first.ino || own.dev !== first.dev;
}
