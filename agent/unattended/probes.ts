import { basename } from 'node:path';
import { accumulated } from '#shared/playbook/keywords.ts';
import { encode } from '#shared/wire/codec.ts';
import { hashOf, type Tree } from '#shared/wire/content.ts';
import type { Undertaking } from '../executor/stage.ts';
import { MODULE_NAMES } from '../modules/catalogue.ts';

/** Whether a task runs the project's own code even in check mode: by `check_mode: false`, or as a module of its own. */
export function isProbe({ task, module, check }: Undertaking): boolean {
  return !MODULE_NAMES.includes(module) || (!check && accumulated(task, 'check_mode').length > 0);
}

/** Differs if what the task would run differs: its arguments, surroundings, or a file of the project that it names. */
export function fingerprint({ module, args, environment, user }: Undertaking, tree: Tree): string {
  const call = JSON.stringify([module, encode(args), environment, user]);
  const files = tree.files.filter(({ path }) => call.includes(basename(path).replace(/\.[^.]*$/, '')));
  return hashOf(call + files.map(({ hash }) => hash).join()).slice(0, 32);
}
