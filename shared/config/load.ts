import { dirname, join, resolve } from 'node:path';
import type { ProjectFiles } from '../project/files.ts';
import { decodeSource } from '../project/text.ts';
import { type IniEntry, parseIni } from '../python/configparser.ts';
import { expandUser, expandVariables } from '../python/paths.ts';
import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { TRUE_WORDS } from '../values/boolean.ts';
import { Config } from './config.ts';
import { FIXED_SETTINGS, SETTINGS, type Setting, type SettingType, type SettingValue } from './settings.ts';

export interface Surroundings {
  readonly files: ProjectFiles;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The current folder. */
  readonly folder: string;
  readonly home: string;
  warn(message: string, at?: Position): void;
  /** If it is set, a setting that is not supported is told to it and passed over. */
  readonly onFault?: ((fault: TowlineError) => void) | undefined;
}

/** A setting as it was written. */
interface Given {
  readonly name: string;
  readonly text: string;
  /** What its relative paths start from. */
  readonly folder: string;
  readonly at?: Position;
}

/** An absolute path, with `~` and environment variables expanded. */
export function expandPath(path: string, folder: string, { env, home }: Pick<Surroundings, 'env' | 'home'>): string {
  const expanded = expandVariables(path, (name) => (Object.hasOwn(env, name) ? env[name] : undefined));
  return resolve(
    folder,
    expandUser(expanded, (user) => (user === '' ? home : undefined)),
  );
}

function findFile(around: Surroundings): string | undefined {
  const { files, env, folder, home } = around;
  const named = env.ANSIBLE_CONFIG ? expandPath(env.ANSIBLE_CONFIG, folder, around) : undefined;
  const own = join(folder, 'ansible.cfg');
  const places = [
    ...(named ? [named, join(named, 'ansible.cfg')] : []),
    own,
    join(home, '.ansible.cfg'),
    '/etc/ansible/ansible.cfg',
  ];
  return places.find((path) => {
    if (files.kind(path) !== 'file') return false;
    if (path !== own || named === own || named === folder || !(files.info(folder).mode & 0o002)) return true;
    around.warn(`${own} is ignored, because anyone may write to its folder`);
    return false;
  });
}

function unquote(text: string): string {
  return text.replace(/^(["'])(.*)\1$/s, '$2');
}

function convert({ name, text, folder, at }: Given, type: SettingType, around: Surroundings): SettingValue {
  const path = (each: string): string => expandPath(each.replace('{{CWD}}', around.folder), folder, around);
  const refuse = (expected: string): never => {
    throw new TowlineError(`${name} must be ${expected}`, {
      at,
      hint: text.includes('#') ? "After a value, a comment starts with ';'." : undefined,
    });
  };
  const word = at ? unquote(text) : text;
  switch (type) {
    case 'flag':
      if (name === 'NO_COLOR') return text !== '';
      return TRUE_WORDS.has(text.trim().toLowerCase());
    case 'number':
      return /^\s*[-+]?\d+(\.0*)?\s*$/.test(text) ? Number(text) : refuse('a whole number');
    case 'text':
      return word;
    case 'list':
      return text
        .split(',')
        .map((item) => unquote(item.trim()))
        .filter(Boolean);
    case 'path':
      return text ? path(text) : null;
    case 'paths':
      return text.split(':').map(path);
    case 'sources':
      return text
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean)
        .map(path);
    default:
      return type.includes(word) ? word : refuse(`one of ${type.join(', ')}`);
  }
}

function findGiven(
  [keys, variables]: Setting,
  entries: Map<string, IniEntry>,
  around: Surroundings,
): Given | undefined {
  const name = variables.split(' ').findLast((variable) => around.env[variable] !== undefined);
  if (name) return { name, text: around.env[name] as string, folder: around.folder };
  for (const written of keys.split(' ').reverse()) {
    const key = written.slice(written.indexOf('.') + 1);
    const entry = entries.get(key === written ? `defaults.${key}` : written) ?? entries.get(`DEFAULT.${key}`);
    if (entry) return { name: key, text: entry.text?.trim() ?? '', at: entry.at, folder: dirname(entry.at.file) };
  }
  return undefined;
}

/** Section names are case-sensitive, so Ansible passes over all of `[Defaults]` without a word. */
function warnOfMiscased(entries: Map<string, IniEntry>, { warn }: Surroundings): void {
  const found = [...entries].find(
    ([key]) => /^(?=[^.]*[A-Z])/.test(key) && /^(defaults|inventory|privilege_escalation|diff|tags)\./i.test(key),
  );
  if (found) warn(`the section [${found[0].split('.')[0]}] is ignored: section names are in lower case`, found[1].at);
}

/** By `section.key`. */
function readEntries(file: string, { files }: Surroundings): Map<string, IniEntry> {
  const sections = parseIni(decodeSource(files.read(file), file), file, { inlineComment: ';' });
  return new Map(
    [...sections].flatMap(([name, section]) => [...section].map(([key, entry]) => [`${name}.${key}`, entry])),
  );
}

/** Ansible runs every vars plugin that it finds, and what those define cannot be known without Python. */
export function refuseVarsPlugins(
  files: ProjectFiles,
  folder: string,
  at?: Position,
  onFault?: Surroundings['onFault'],
): void {
  const plugin = pluginIn(files, folder);
  if (!plugin) return;
  const hint = 'Put the variables that it gives in group_vars or an inventory script, and take it away.';
  refuse(new TowlineError(`the vars plugin ${plugin} is not supported`, { at, hint }), onFault);
}

function pluginIn(files: ProjectFiles, folder: string): string | undefined {
  const names = files.kind(folder) === 'directory' ? files.list(folder) : [];
  const name = names.find((each) => /^[^_].*\.py$/.test(each));
  return name && join(folder, name);
}

function refuse(fault: TowlineError, onFault: Surroundings['onFault']): void {
  if (!onFault) throw fault;
  onFault(fault);
}

/** Reads the first ansible.cfg in Ansible's search order, and the ANSIBLE_* variables, which override it. */
export function loadConfig(around: Surroundings): Config {
  const file = findFile(around);
  const entries = file ? readEntries(file, around) : new Map<string, IniEntry>();
  warnOfMiscased(entries, around);
  const values: Record<string, SettingValue> = {};
  for (const [name, setting] of Object.entries<Setting>(SETTINGS)) {
    const given = findGiven(setting, entries, around);
    if (given) values[name] = convert(given, setting[2], around);
  }
  const ansibleHome = String(values.ANSIBLE_HOME ?? join(around.home, '.ansible'));
  for (const [name, [, , type, fallback]] of Object.entries<Setting>(SETTINGS)) {
    if (type === 'paths')
      values[name] ??= (fallback as string[]).map((path) => path.replace('~/.ansible', () => ansibleHome));
  }
  for (const setting of Object.values(FIXED_SETTINGS)) {
    const given = findGiven(setting, entries, around);
    const value = given && String(convert(given, setting[2], around) ?? '').replaceAll('ansible.builtin.', '');
    if (given && value !== String(setting[3] ?? '')) {
      const hint = 'Remove it: Towline has only its default.';
      refuse(new TowlineError(`the setting ${given.name} is not supported`, { at: given.at, hint }), around.onFault);
    }
  }
  const plugins = findGiven(['vars_plugins', 'ANSIBLE_VARS_PLUGINS', 'paths', []], entries, around);
  for (const folder of plugins ? (convert(plugins, 'paths', around) as string[]) : [])
    refuseVarsPlugins(around.files, folder, plugins?.at, around.onFault);
  const callbacks = findGiven(['callback_plugins', 'ANSIBLE_CALLBACK_PLUGINS', 'paths', []], entries, around);
  const folders = callbacks ? (convert(callbacks, 'paths', around) as string[]) : [];
  const callback = [...folders, join(around.folder, 'callback_plugins')]
    .map((folder) => pluginIn(around.files, folder))
    .find(Boolean);
  if (callback) around.warn(`callback plugins do not run, and this project has ${callback}`, callbacks?.at);
  return new Config(values, file);
}
