import { readFileSync } from 'node:fs';

/** A file of /proc. A child may end at any moment, and then has nothing to tell. */
export function about(pid: number | undefined, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export function memoryBytes(pid: number | undefined, field: string): number {
  const [, kilobytes = 0] = new RegExp(`${field}:\\s+(\\d+)`).exec(about(pid, 'status')) ?? [];
  return Number(kilobytes) * 1024;
}
