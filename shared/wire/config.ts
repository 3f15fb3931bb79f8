import { resolve } from 'node:path';
import { Config } from '../config/config.ts';
import { SETTINGS, type Setting, type SettingValue } from '../config/settings.ts';

/** Ansible's settings as they were at publish, with their paths relative to the project. */
export interface PortableConfig {
  readonly given: Readonly<Record<string, SettingValue>>;
  readonly file: string | null;
}

/** Rewrites each path among the settings, and leaves out those for which there is no answer. */
export function mapPaths(
  given: Config['given'],
  change: (path: string) => string | undefined,
): Record<string, SettingValue> {
  const settings: Readonly<Record<string, Setting>> = SETTINGS;
  return Object.fromEntries(
    Object.entries(given).flatMap(([name, value = null]): [string, SettingValue][] => {
      const type = settings[name]?.[2];
      if (type !== 'path' && type !== 'paths' && type !== 'sources') return [[name, value]];
      if (Array.isArray(value)) return [[name, value.flatMap((path) => change(path) ?? [])]];
      const path = typeof value === 'string' ? change(value) : undefined;
      return path === undefined ? [] : [[name, path]];
    }),
  );
}

export function openRunConfig({ given, file }: PortableConfig, root: string): Config {
  const placed = mapPaths(given, (path) => resolve(root, path));
  return new Config(placed, file === null ? undefined : resolve(root, file));
}
