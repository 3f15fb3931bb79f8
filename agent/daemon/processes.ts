import { readdirSync, readFileSync } from 'node:fs';

function read(path: string): string | undefined {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return undefined;
  }
}

/** The fields of proc_pid_stat(5) from the third on. The second, the name, may hold spaces and brackets. */
function status(pid: number): string[] | undefined {
  const line = read(`/proc/${pid}/stat`);
  return line?.slice(line.lastIndexOf(')') + 2).split(' ');
}

let boot: string | undefined;

/** Differs after every reboot. A container shares the kernel's id, so the start of its first process counts too. */
export function bootId(): string {
  boot ??= `${read('/proc/sys/kernel/random/boot_id')?.trim() ?? ''}.${status(1)?.[19] ?? ''}`;
  return boot;
}

/** A name that no other process has or will have, though its number be reused. Undefined once it has ended. */
export function processName(pid: number): string | undefined {
  if (process.platform !== 'linux') return signal(pid, 0) ? String(pid) : undefined;
  const fields = status(pid);
  return fields && fields[0] !== 'Z' ? `${pid}.${fields[19]}.${bootId()}` : undefined;
}

export function pidOf(name: string): number {
  return Number.parseInt(name, 10);
}

export function isAlive(name: string): boolean {
  return pidOf(name) > 0 && processName(pidOf(name)) === name;
}

export function isAncestor(name: string): boolean {
  for (let pid = process.ppid; pid > 0; pid = Number(status(pid)?.[1])) if (pid === pidOf(name)) return true;
  return false;
}

/** Whether there was anyone to get the signal. A negative number stands for a process group. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** The names of a process and of all its descendants. */
export function familyOf(pid: number): string[] {
  const all = process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Boolean) : [];
  const parents = new Map(all.map((each) => [each, Number(status(each)?.[1])]));
  const family = [pid];
  for (const member of family) for (const [each, parent] of parents) if (parent === member) family.push(each);
  return family.flatMap((member) => processName(member) ?? []);
}
