import type { Plugin, Registry } from '../templating/plugin.ts';

/** Ansible's filters. They override Jinja's of the same name. */
export const FILTERS: Registry<Plugin> = {};
