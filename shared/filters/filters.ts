import type { Plugin, Registry } from '../templating/plugin.ts';
import { ADDRESS_FILTERS } from './addresses/filters.ts';
import { COMMUNITY_FILTERS } from './community.ts';
import { DATE_FILTERS } from './dates.ts';
import { DICT_FILTERS } from './dicts.ts';
import { FORMAT_FILTERS } from './formats.ts';
import { HASH_FILTERS } from './hashes.ts';
import { LIST_FILTERS } from './lists.ts';
import { LOGIC_FILTERS } from './logic.ts';
import { NUMBER_FILTERS } from './numbers.ts';
import { PATH_FILTERS } from './paths.ts';
import { REGEX_FILTERS } from './regex.ts';
import { TEXT_FILTERS } from './text.ts';
import { URL_FILTERS } from './urls.ts';
import { VAULT_FILTERS } from './vault.ts';

/** Ansible's filters. They override Jinja's of the same name. */
export const FILTERS: Registry<Plugin> = {
  ...LOGIC_FILTERS,
  ...DICT_FILTERS,
  ...LIST_FILTERS,
  ...NUMBER_FILTERS,
  ...TEXT_FILTERS,
  ...REGEX_FILTERS,
  ...URL_FILTERS,
  ...HASH_FILTERS,
  ...VAULT_FILTERS,
  ...PATH_FILTERS,
  ...DATE_FILTERS,
  ...FORMAT_FILTERS,
  ...COMMUNITY_FILTERS,
  ...ADDRESS_FILTERS,
};
