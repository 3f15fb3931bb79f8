import type { Plugin, Registry } from '../templating/plugin.ts';
import { ADDRESS_TESTS } from './addresses/tests.ts';
import { LOGIC_TESTS } from './logic.ts';
import { PATH_TESTS } from './paths.ts';
import { REGEX_TESTS } from './regex.ts';
import { RESULT_TESTS } from './results.ts';
import { URL_TESTS } from './urls.ts';
import { VAULT_TESTS } from './vault.ts';
import { VERSION_TESTS } from './versions.ts';

/** Ansible's tests. They override Jinja's of the same name. */
export const TESTS: Registry<Plugin> = {
  ...LOGIC_TESTS,
  ...RESULT_TESTS,
  ...REGEX_TESTS,
  ...VERSION_TESTS,
  ...PATH_TESTS,
  ...URL_TESTS,
  ...VAULT_TESTS,
  ...ADDRESS_TESTS,
};
