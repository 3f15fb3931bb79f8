export type SettingValue = null | boolean | number | string | readonly string[];

/** `paths` are parted by colons and `sources` by commas. A list of words is a choice among them. */
export type SettingType = 'flag' | 'number' | 'text' | 'list' | 'path' | 'paths' | 'sources' | readonly string[];

/** Its keys in ansible.cfg as `section.key`, its environment variables (the last of each wins), type and default. */
export type Setting = readonly [keys: string, variables: string, type: SettingType, fallback: SettingValue];

function pluginPaths(key: string, variable: string, folder: string): Setting {
  return [key, variable, 'paths', [`~/.ansible/plugins/${folder}`, `/usr/share/ansible/plugins/${folder}`]];
}

/** The settings that Towline honours, by their `ansible-config` names. A key with no section is in `[defaults]`. */
// biome-ignore format: one setting a line
export const SETTINGS = {
  ALLOW_BROKEN_CONDITIONALS: ['allow_broken_conditionals', 'ANSIBLE_ALLOW_BROKEN_CONDITIONALS', 'flag', false],
  ALLOW_EMBEDDED_TEMPLATES: ['allow_embedded_templates', 'ANSIBLE_ALLOW_EMBEDDED_TEMPLATES', 'flag', true],
  ANSIBLE_FORCE_COLOR: ['force_color', 'ANSIBLE_FORCE_COLOR', 'flag', false],
  ANSIBLE_HOME: ['home', 'ANSIBLE_HOME', 'path', '~/.ansible'],
  ANSIBLE_NOCOLOR: ['nocolor', 'ANSIBLE_NOCOLOR NO_COLOR', 'flag', false],
  ANY_ERRORS_FATAL: ['any_errors_fatal', 'ANSIBLE_ANY_ERRORS_FATAL', 'flag', false],
  BECOME_PASSWORD_FILE: ['become_password_file', 'ANSIBLE_BECOME_PASSWORD_FILE', 'path', null],
  CACHE_PLUGIN: ['fact_caching', 'ANSIBLE_CACHE_PLUGIN', 'text', 'memory'],
  CALLBACK_RESULT_FORMAT: ['callback_result_format', 'ANSIBLE_CALLBACK_RESULT_FORMAT', ['json', 'yaml'], 'json'],
  COLLECTIONS_PATHS: ['collections_path', 'ANSIBLE_COLLECTIONS_PATH', 'paths', ['~/.ansible/collections', '/usr/share/ansible/collections']],
  DEFAULT_ACTION_PLUGIN_PATH: pluginPaths('action_plugins', 'ANSIBLE_ACTION_PLUGINS', 'action'),
  DEFAULT_ASK_VAULT_PASS: ['ask_vault_pass', 'ANSIBLE_ASK_VAULT_PASS', 'flag', false],
  DEFAULT_BECOME: ['privilege_escalation.become', 'ANSIBLE_BECOME', 'flag', false],
  DEFAULT_BECOME_ASK_PASS: ['privilege_escalation.become_ask_pass', 'ANSIBLE_BECOME_ASK_PASS', 'flag', false],
  DEFAULT_BECOME_METHOD: ['privilege_escalation.become_method', 'ANSIBLE_BECOME_METHOD', 'text', 'sudo'],
  DEFAULT_BECOME_USER: ['privilege_escalation.become_user', 'ANSIBLE_BECOME_USER', 'text', 'root'],
  DEFAULT_EXECUTABLE: ['executable', 'ANSIBLE_EXECUTABLE', 'text', '/bin/sh'],
  DEFAULT_FILTER_PLUGIN_PATH: pluginPaths('filter_plugins', 'ANSIBLE_FILTER_PLUGINS', 'filter'),
  DEFAULT_FORCE_HANDLERS: ['force_handlers', 'ANSIBLE_FORCE_HANDLERS', 'flag', false],
  DEFAULT_FORKS: ['forks', 'ANSIBLE_FORKS', 'number', 5],
  DEFAULT_GATHERING: ['gathering', 'ANSIBLE_GATHERING', ['implicit', 'explicit', 'smart'], 'implicit'],
  DEFAULT_HASH_BEHAVIOUR: ['hash_behaviour', 'ANSIBLE_HASH_BEHAVIOUR', ['replace', 'merge'], 'replace'],
  DEFAULT_HOST_LIST: ['inventory', 'ANSIBLE_INVENTORY', 'sources', ['/etc/ansible/hosts']],
  DEFAULT_JINJA2_EXTENSIONS: ['jinja2_extensions', 'ANSIBLE_JINJA2_EXTENSIONS', 'list', []],
  DEFAULT_LOOKUP_PLUGIN_PATH: pluginPaths('lookup_plugins', 'ANSIBLE_LOOKUP_PLUGINS', 'lookup'),
  DEFAULT_MANAGED_STR: ['ansible_managed', '', 'text', 'Ansible managed'],
  DEFAULT_MODULE_ARGS: ['module_args', 'ANSIBLE_MODULE_ARGS', 'text', null],
  DEFAULT_MODULE_NAME: ['module_name', '', 'text', 'command'],
  DEFAULT_MODULE_PATH: pluginPaths('library', 'ANSIBLE_LIBRARY', 'modules'),
  DEFAULT_MODULE_UTILS_PATH: pluginPaths('module_utils', 'ANSIBLE_MODULE_UTILS', 'module_utils'),
  DEFAULT_NO_LOG: ['no_log', 'ANSIBLE_NO_LOG', 'flag', false],
  DEFAULT_POLL_INTERVAL: ['poll_interval', 'ANSIBLE_POLL_INTERVAL', 'number', 15],
  DEFAULT_PRIVATE_ROLE_VARS: ['private_role_vars', 'ANSIBLE_PRIVATE_ROLE_VARS', 'flag', false],
  DEFAULT_REMOTE_USER: ['remote_user', 'ANSIBLE_REMOTE_USER', 'text', null],
  DEFAULT_ROLES_PATH: ['roles_path', 'ANSIBLE_ROLES_PATH', 'paths', ['~/.ansible/roles', '/usr/share/ansible/roles', '/etc/ansible/roles']],
  DEFAULT_STDOUT_CALLBACK: ['stdout_callback', 'ANSIBLE_STDOUT_CALLBACK', 'text', 'default'],
  DEFAULT_STRATEGY: ['strategy', 'ANSIBLE_STRATEGY', 'text', 'linear'],
  DEFAULT_TEST_PLUGIN_PATH: pluginPaths('test_plugins', 'ANSIBLE_TEST_PLUGINS', 'test'),
  DEFAULT_TRANSPORT: ['transport', 'ANSIBLE_TRANSPORT', 'text', 'ssh'],
  DEFAULT_VAULT_ENCRYPT_IDENTITY: ['vault_encrypt_identity', 'ANSIBLE_VAULT_ENCRYPT_IDENTITY', 'text', null],
  DEFAULT_VAULT_IDENTITY: ['vault_identity', 'ANSIBLE_VAULT_IDENTITY', 'text', 'default'],
  DEFAULT_VAULT_IDENTITY_LIST: ['vault_identity_list', 'ANSIBLE_VAULT_IDENTITY_LIST', 'list', []],
  DEFAULT_VAULT_ID_MATCH: ['vault_id_match', 'ANSIBLE_VAULT_ID_MATCH', 'flag', false],
  DEFAULT_VAULT_PASSWORD_FILE: ['vault_password_file', 'ANSIBLE_VAULT_PASSWORD_FILE', 'path', null],
  DEFAULT_VERBOSITY: ['verbosity', 'ANSIBLE_VERBOSITY', 'number', 0],
  DIFF_ALWAYS: ['diff.always', 'ANSIBLE_DIFF_ALWAYS', 'flag', false],
  DIFF_CONTEXT: ['diff.context', 'ANSIBLE_DIFF_CONTEXT', 'number', 3],
  DISPLAY_OK_HOSTS: ['display_ok_hosts', 'ANSIBLE_DISPLAY_OK_HOSTS', 'flag', true],
  DISPLAY_SKIPPED_HOSTS: ['display_skipped_hosts', 'ANSIBLE_DISPLAY_SKIPPED_HOSTS', 'flag', true],
  DUPLICATE_YAML_DICT_KEY: ['duplicate_dict_key', 'ANSIBLE_DUPLICATE_YAML_DICT_KEY', ['warn', 'error', 'ignore'], 'warn'],
  EDITOR: ['editor', 'EDITOR ANSIBLE_EDITOR', 'text', 'vi'],
  ERROR_ON_MISSING_HANDLER: ['error_on_missing_handler', 'ANSIBLE_ERROR_ON_MISSING_HANDLER', 'flag', true],
  HOST_PATTERN_MISMATCH: ['inventory.host_pattern_mismatch', 'ANSIBLE_HOST_PATTERN_MISMATCH', ['warning', 'error', 'ignore'], 'warning'],
  INJECT_FACTS_AS_VARS: ['inject_facts_as_vars', 'ANSIBLE_INJECT_FACT_VARS', 'flag', true],
  INTERPRETER_PYTHON: ['interpreter_python', 'ANSIBLE_PYTHON_INTERPRETER', 'text', 'auto'],
  INVALID_TASK_ATTRIBUTE_FAILED: ['invalid_task_attribute_failed', 'ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED', 'flag', true],
  INVENTORY_ANY_UNPARSED_IS_FAILED: ['inventory.any_unparsed_is_failed', 'ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED', 'flag', false],
  INVENTORY_EXPORT: ['inventory.export', 'ANSIBLE_INVENTORY_EXPORT', 'flag', false],
  INVENTORY_IGNORE_EXTS: ['inventory_ignore_extensions inventory.ignore_extensions', 'ANSIBLE_INVENTORY_IGNORE', 'list', ['.pyc', '.pyo', '.swp', '.bak', '~', '.rpm', '.md', '.txt', '.rst', '.orig', '.cfg', '.retry']],
  INVENTORY_IGNORE_PATTERNS: ['inventory_ignore_patterns inventory.ignore_patterns', 'ANSIBLE_INVENTORY_IGNORE_REGEX', 'list', []],
  INVENTORY_UNPARSED_IS_FAILED: ['inventory.unparsed_is_failed', 'ANSIBLE_INVENTORY_UNPARSED_FAILED', 'flag', false],
  INVENTORY_UNPARSED_WARNING: ['inventory.inventory_unparsed_warning', 'ANSIBLE_INVENTORY_UNPARSED_WARNING', 'flag', true],
  LOCALHOST_WARNING: ['localhost_warning', 'ANSIBLE_LOCALHOST_WARNING', 'flag', true],
  MAX_FILE_SIZE_FOR_DIFF: ['max_diff_size', 'ANSIBLE_MAX_DIFF_SIZE', 'number', 104448],
  PLAYBOOK_DIR: ['playbook_dir', 'ANSIBLE_PLAYBOOK_DIR', 'path', null],
  SHOW_CUSTOM_STATS: ['show_custom_stats', 'ANSIBLE_SHOW_CUSTOM_STATS', 'flag', false],
  TAGS_RUN: ['tags.run', 'ANSIBLE_RUN_TAGS', 'list', []],
  TAGS_SKIP: ['tags.skip', 'ANSIBLE_SKIP_TAGS', 'list', []],
  TASK_TIMEOUT: ['task_timeout', 'ANSIBLE_TASK_TIMEOUT', 'number', 0],
  TRANSFORM_INVALID_GROUP_CHARS: ['force_valid_group_names', 'ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS', ['never', 'always', 'ignore', 'silently'], 'never'],
  VARIABLE_PRECEDENCE: ['precedence', 'ANSIBLE_PRECEDENCE', 'list', ['all_inventory', 'groups_inventory', 'all_plugins_inventory', 'all_plugins_play', 'groups_plugins_inventory', 'groups_plugins_play']],
  VAULT_ENCRYPT_SALT: ['vault_encrypt_salt', 'ANSIBLE_VAULT_ENCRYPT_SALT', 'text', null],
  YAML_FILENAME_EXTENSIONS: ['yaml_valid_extensions', 'ANSIBLE_YAML_FILENAME_EXT', 'list', ['.yml', '.yaml', '.json']],
} as const satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;

/** Settings that would change results, and that Towline has only at their default. Any other value is an error. */
// biome-ignore format: one setting a line
export const FIXED_SETTINGS: Readonly<Record<string, Setting>> = {
  DEFAULT_NULL_REPRESENTATION: ['null_representation', 'ANSIBLE_NULL_REPRESENTATION', 'text', null],
  FACTS_MODULES: ['facts_modules', 'ANSIBLE_FACTS_MODULES', 'list', ['smart']],
  PLAYBOOK_VARS_ROOT: ['playbook_vars_root', 'ANSIBLE_PLAYBOOK_VARS_ROOT', 'text', 'top'],
  PLUGIN_FILTERS_CFG: ['plugin_filters_cfg', '', 'path', null],
  VARIABLE_PLUGINS_ENABLED: ['vars_plugins_enabled', 'ANSIBLE_VARS_ENABLED', 'list', ['host_group_vars']],
};
