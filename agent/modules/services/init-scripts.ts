import type { Host } from '../../host/host.ts';

export function initScript(name: string): string {
  return `/etc/init.d/${name}`;
}

/** Whether a SysV script starts in any of these runlevels. */
export function startsIn(host: Host, name: string, runlevels: readonly string[] = [...'0123456S']): boolean {
  const starts = (link: string): boolean => /^S\d\d/.test(link) && link.slice(3) === name;
  return runlevels.some((level) =>
    ['/etc', '/etc/init.d'].some((top) => host.list(`${top}/rc${level}.d`).some(starts)),
  );
}
