import type { Plugin, Registry } from '../templating/plugin.ts';

/** Ansible's tests. They override Jinja's of the same name. */
export const TESTS: Registry<Plugin> = {};
