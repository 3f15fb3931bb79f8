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

/** Differs if what the task would run differs: its arguments, surroundings, or a file or folder that it names. */
export function fingerprint({ module, args, environment, user }: Undertaking, tree: Tree): string {
  const call = JSON.stringify([module, encode(args), environment, user]);
  const source = args.has('src') ? basename(String(args.get('src'))) : undefined;
  const inSource = (path: string): boolean => source === '.' || path.split('/').some((part) => part === source);
  const files = tree.files.filter(
    ({ path }) => inSource(path) || call.includes(basename(path).replace(/\.[^.]*$/, '')),
  );
  return hashOf(call + files.map(({ hash }) => hash).join()).slice(0, 32);
}

/** Why a plan must not run a probe, if it must not. `tried` is whether a published run had the same fingerprint. */
export function whyLeftOut({ module }: Undertaking, tried: boolean): string | undefined {
  if (!tried) return 'It is new or edited, and would really run in check mode, so a plan leaves it out';
  // What a template writes depends on variables and includes that its arguments do not show.
  return module === 'ansible.builtin.template'
    ? 'It would really write its file in check mode, so a plan leaves it out'
    : undefined;
}
