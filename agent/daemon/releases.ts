import { existsSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { INSTALL_FOLDER, PACKAGE_FOLDER } from '#shared/installation.ts';
import { syncPath } from '#shared/private-file.ts';
import { namesIn } from './state.ts';

export const RELEASES: string = join(INSTALL_FOLDER, 'releases');

type Link = 'current' | 'previous';

/** Whether this program is one that Towline itself put in place. One from apt or npm is theirs to upgrade. */
export function isRelease(): boolean {
  return existsSync(RELEASES) && dirname(PACKAGE_FOLDER) === realpathSync(RELEASES);
}

export function releaseAt(link: Link): string | undefined {
  const path = join(INSTALL_FOLDER, link);
  return existsSync(path) ? realpathSync(path) : undefined;
}

export function pointAt(link: Link, release: string): void {
  const draft = join(INSTALL_FOLDER, `.${link}`);
  rmSync(draft, { force: true });
  symlinkSync(release, draft);
  renameSync(draft, join(INSTALL_FOLDER, link));
  syncPath(INSTALL_FOLDER);
}

export function pruneReleases(): void {
  const kept = [releaseAt('current'), releaseAt('previous'), PACKAGE_FOLDER];
  for (const path of namesIn(RELEASES).map((name) => realpathSync(join(RELEASES, name)))) {
    if (!kept.includes(path)) rmSync(path, { recursive: true, force: true });
  }
}
