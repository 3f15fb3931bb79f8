import type { Host } from '../../../host/host.ts';
import { hasDirectory } from '../../../module/accounts.ts';
import { fail } from '../../../module/module.ts';

/** A user's line of /etc/shadow. The numbers are days, and -1 where a field is empty. */
export interface Shadow {
  readonly password: string;
  readonly min: number;
  readonly max: number;
  readonly warn: number;
  readonly inactive: number;
  readonly expires: number;
}

function shadowLines(host: Host): Map<string, string> {
  const path = '/etc/shadow';
  return host.cached(path, [path], () => {
    const text = host.can(path, 4) ? host.readText(path) : undefined;
    return new Map(text?.split('\n').map((line) => [line.slice(0, line.indexOf(':')), line]));
  });
}

export async function findShadow(host: Host, name: string): Promise<Shadow | undefined> {
  let line = shadowLines(host).get(name);
  if (line === undefined && hasDirectory(host, 'shadow'))
    line = (await host.query({ argv: ['getent', 'shadow', '--', name] })).stdout.trimEnd();
  if (!line) return undefined;
  const [, password = '', , ...days] = line.split(':');
  const [min = -1, max = -1, warn = -1, inactive = -1, expires = -1] = days.map((field) => Number(field || -1));
  return { password, min, max, warn, inactive, expires };
}

/** The permissions that useradd gives a new home. */
export function homeMode(host: Host): number {
  const definitions = host.readText('/etc/login.defs') ?? '';
  const setting = (name: string): string | undefined => new RegExp(`^${name}\\s+([0-7]+)`, 'm').exec(definitions)?.[1];
  const mode = setting('HOME_MODE');
  return mode ? Number.parseInt(mode, 8) : 0o777 & ~Number.parseInt(setting('UMASK') ?? '022', 8);
}

/** A colon or a line break would start another field, or another account's line. */
export function checkField(what: string, value: string | undefined): void {
  if (value !== undefined && /[:\r\n]/.test(value)) fail(`${what} cannot hold a colon or a line break`);
}
