import type { Inventory } from '#shared/inventory/inventory.ts';
import { withoutBuiltin } from '#shared/text/short-name.ts';
import { localOutside } from '../project/local-outside.ts';
import { type Admission, type Placement, type Stage, Unreachable } from './stage.ts';

interface LocalStageOptions {
  /** The inventory's name for this machine. */
  readonly as?: string | undefined;
  readonly ask: Stage['ask'];
  refreshInventory(): Promise<Inventory>;
}

/** This machine as Ansible's controller. It never configures itself as if it were another host. */
export function localStage({ as, ask, refreshInventory }: LocalStageOptions): Stage {
  return {
    outside: localOutside,
    ask,
    refreshInventory,
    acts: (host) => as === undefined || host === as || host === 'localhost',
    admit({ host, delegate, connection, internal, task }: Placement): Admission {
      const target = delegate ?? host;
      if (internal || target === as || withoutBuiltin(connection) === 'local') return {};
      throw new Unreachable(
        `${target} has the connection '${connection}', and Towline only configures the machine it runs on`,
        {
          at: task.at,
          hint: `If this machine is ${target}, add '--as ${target}' or '-c local'. To reach other hosts, use 'towline publish'.`,
        },
      );
    },
  };
}
