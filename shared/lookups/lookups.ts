import type { Lookup, Registry } from '../templating/plugin.ts';

export const LOOKUPS: Registry<Lookup> = {};
