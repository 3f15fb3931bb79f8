import { readFileSync } from 'node:fs';

/** A file of /proc. A child may end at any moment, and then has nothing to tell, unless it is the `vital` one. */
export function about(pid: number | undefined, file: string, vital?: number): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (vital !== undefined && pid === vital) throw error;
    return '';
  }
}

export function memoryBytes(pid: number | undefined, field: string, vital?: number): number {
  const [, kilobytes = 0] = new RegExp(`${field}:\\s+(\\d+)`).exec(about(pid, 'status', vital)) ?? [];
  return Number(kilobytes) * 1024;
}
