import { TowlineError } from '#shared/source/error.ts';
import type { Scope, ScopeSetting } from './seam.ts';

export function openScope(_setting: ScopeSetting): Scope {
  throw new TowlineError('This build cannot yet work out what each host receives');
}
