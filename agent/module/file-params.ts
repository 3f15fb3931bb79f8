import { bool, permissions, str } from './params.ts';

/** What every module that manages a file takes. Arguments with these fit `Attributes` as they are. */
export const fileParams = {
  owner: str('The user who owns it, by name or number.'),
  group: str('Its group, by name or number.'),
  mode: permissions("Its permissions, octal (`'0644'`) or symbolic (`u=rw,go=r`)."),
  attributes: str('Flags as `chattr` takes them, such as `+i`.', { aliases: ['attr'] }),
  seuser: str('The user part of its SELinux context.'),
  serole: str('The role part of its SELinux context.'),
  setype: str('The type part of its SELinux context.'),
  selevel: str('The level part of its SELinux context.'),
  unsafe_writes: bool('Write in place where the file cannot be replaced, as with a bind mount.', { default: false }),
};

/** What a module adds that writes a file's content. */
export const writeParams = {
  ...fileParams,
  backup: bool('Keep a dated copy of the old file beside it.', { default: false }),
  validate: str('A command that must accept the new file, given as `%s`, before it is put in place.'),
};
