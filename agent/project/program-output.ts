/** How much a program that the project names may print, such as a lookup's command or an inventory script. */
export const MAX_OUTPUT: number = 256 * 2 ** 20;

/** Why `spawnSync` failed, when it was given that limit. */
export function reasonOf(error: NodeJS.ErrnoException): string {
  return error.code === 'ENOBUFS' ? `its output is over the limit of ${MAX_OUTPUT / 2 ** 20} MiB` : error.message;
}
