import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** The oldest major version of Node that runs this program. */
export const LEAST_NODE: number = Number(manifest.engines.node.replace('>=', ''));

/** The built program's folder. This file and every bundle lie one level below the package. */
export const PROGRAM_FOLDER: string = join(import.meta.dirname, '../dist');

export const LAUNCHER: string = join(PROGRAM_FOLDER, 'towline.cjs');

/** The command line that starts `NAME.process.ts` as a process of its own. */
export function processCommand(name: string): [string, ...string[]] {
  return [process.execPath, LAUNCHER, `--process=${name}`];
}
