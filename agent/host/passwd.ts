import { readFileSync } from 'node:fs';

// Synchronous readings of the local accounts, for paths and templates. Modules use agent/module/accounts.ts.

function entries(database: 'passwd' | 'group'): string[][] {
  return readFileSync(`/etc/${database}`, 'utf8')
    .split('\n')
    .map((line) => line.split(':'));
}

/** An empty name is this process's user. */
export function homeOf(user: string, environment: Readonly<Record<string, string | undefined>>): string | undefined {
  if (user === '' && environment.HOME) return environment.HOME;
  return entries('passwd').find(([name, , uid]) =>
    user === '' ? uid === String(process.getuid?.()) : name === user,
  )?.[5];
}

/** The number itself if it has no name. */
export function nameOf(database: 'passwd' | 'group', id: number): string {
  return entries(database).find((fields) => fields[2] === String(id))?.[0] ?? String(id);
}
