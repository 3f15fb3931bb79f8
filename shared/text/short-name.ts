/** A module's or plugin's name without its collection. */
export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

const BUILTIN = 'ansible.builtin.';
const LEGACY = 'ansible.legacy.';

/** `ansible.legacy.copy` means what `copy` does, a project's own module of that name included. */
export function withoutLegacy(name: string): string {
  return name.startsWith(LEGACY) ? name.slice(LEGACY.length) : name;
}

/** A name without its collection, if that is Ansible's own. */
export function withoutBuiltin(name: string): string {
  return name.startsWith(BUILTIN) ? name.slice(BUILTIN.length) : withoutLegacy(name);
}
