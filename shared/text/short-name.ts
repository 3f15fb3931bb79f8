/** A module's or plugin's name without its collection. */
export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

const BUILTIN = 'ansible.builtin.';
const LEGACY = 'ansible.legacy.';

/** A name without its collection, if that is Ansible's own. */
export function withoutBuiltin(name: string): string {
  if (name.startsWith(BUILTIN)) return name.slice(BUILTIN.length);
  return name.startsWith(LEGACY) ? name.slice(LEGACY.length) : name;
}
