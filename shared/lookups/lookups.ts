import type { Lookup, Registry } from '../templating/plugin.ts';
import { FILE_LOOKUPS } from './files.ts';
import { LOOP_LOOKUPS } from './loops.ts';
import { PASSWORD_LOOKUPS } from './passwords.ts';
import { TABLE_LOOKUPS } from './tables.ts';
import { VARIABLE_LOOKUPS } from './variables.ts';
import { WORLD_LOOKUPS } from './world.ts';

/** Each also serves as a `with_NAME` loop. */
export const LOOKUPS: Registry<Lookup> = {
  ...LOOP_LOOKUPS,
  ...FILE_LOOKUPS,
  ...TABLE_LOOKUPS,
  ...VARIABLE_LOOKUPS,
  ...PASSWORD_LOOKUPS,
  ...WORLD_LOOKUPS,
};
