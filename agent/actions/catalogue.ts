import { builtinName } from '#shared/playbook/model.ts';
import type { Spec } from '../module/params.ts';
import { resolveModule } from '../modules/catalogue.ts';
import type { Action } from './action.ts';
import { validateArgumentSpec } from './argument-spec.ts';
import { IMPORTS, includeRole, includeTasks, META } from './flow.ts';
import { addHost, groupBy } from './inventory.ts';
import { assert, debug, fail } from './messages.ts';
import { gatherFacts, setup } from './setup.ts';
import { includeVars, setFact, setStats } from './variables.ts';
import { pause, waitForConnection } from './waiting.ts';

const ACTIONS = [
  addHost,
  assert,
  debug,
  fail,
  gatherFacts,
  groupBy,
  includeRole,
  includeTasks,
  includeVars,
  pause,
  setFact,
  setStats,
  setup,
  validateArgumentSpec,
  waitForConnection,
] as unknown as readonly Action[];

/** Everything that a task can name and that is no module. */
export const ACTION_SPECS: readonly Spec[] = [...ACTIONS, META as unknown as Spec, ...IMPORTS];

const BY_NAME = new Map(ACTIONS.map((action) => [builtinName(action.name), action]));

/** The full name of the action or native module that a task's key means. */
export function resolveTask(written: string): string | undefined {
  const name = builtinName(written);
  return ACTION_SPECS.find((spec) => builtinName(spec.name) === name)?.name ?? resolveModule(written);
}

export function findAction(written: string): Action | undefined {
  return BY_NAME.get(builtinName(written));
}
