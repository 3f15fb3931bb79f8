import { fromPlain } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import { SETTINGS, type SettingName, type SettingValue } from './settings.ts';

/** Ansible's settings, by their `ansible-config` names. */
export class Config {
  /** What differs from the built-in defaults, as data that JSON can hold. */
  readonly given: Readonly<Partial<Record<string, SettingValue>>>;
  /** The ansible.cfg that was read. */
  readonly file: string | undefined;

  constructor(given: Readonly<Partial<Record<string, SettingValue>>> = {}, file?: string) {
    this.given = given;
    this.file = file;
  }

  private value(name: SettingName): SettingValue {
    return this.given[name] ?? SETTINGS[name][3];
  }

  /** Nothing if Towline does not know the setting. */
  get(name: string): Value | undefined {
    if (name === 'CONFIG_FILE') return this.file ?? null;
    return Object.hasOwn(SETTINGS, name) ? fromPlain(this.value(name as SettingName)) : undefined;
  }

  flag(name: SettingName): boolean {
    return this.value(name) === true;
  }

  number(name: SettingName): number {
    return Number(this.value(name));
  }

  text(name: SettingName): string | undefined {
    return this.value(name)?.toString();
  }

  list(name: SettingName): readonly string[] {
    const value = this.value(name);
    return Array.isArray(value) ? value : [];
  }

  /** Whether `hash_behaviour` is `merge`. */
  get mergesDicts(): boolean {
    return this.value('DEFAULT_HASH_BEHAVIOUR') === 'merge';
  }
}
