import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { PROGRAM_FOLDER } from './program.ts';

/** Holds `releases/`, and the links `current` and `previous` into it. The units name this path too. */
export const INSTALL_FOLDER = '/opt/towline';

/** Where the .deb puts the program. */
export const DEB_FOLDER = '/usr/lib/towline';

/** The folder that holds this program's `dist` and `systemd`. */
export const PACKAGE_FOLDER: string = dirname(PROGRAM_FOLDER);

/** A release's `bin/towline`. It resolves links first, so a running agent keeps to its own release through an upgrade. */
export const LAUNCH_SCRIPT = `#!/bin/sh
self=$(readlink -f "$0")
exec "\${self%/bin/*}/node" "\${self%/bin/*}/dist/towline.cjs" "$@"
`;

/** The files of this program that a release holds, beside `node` and `bin/towline`. */
export function programFiles(): string[] {
  return ['dist', 'systemd'].flatMap((folder) =>
    readdirSync(`${PACKAGE_FOLDER}/${folder}`, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => `${entry.parentPath}/${entry.name}`.slice(PACKAGE_FOLDER.length + 1))
      .sort(),
  );
}
