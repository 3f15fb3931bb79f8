import { str } from '#shared/python/repr.ts';
import { quote } from '#shared/python/shlex.ts';
import { Unsupported } from '#shared/source/error.ts';
import { dict } from '#shared/values/plain.ts';
import type { Dict } from '#shared/values/value.ts';
import { isSystemAgent } from '../daemon/folder.ts';
import { updateHistory } from '../daemon/history.ts';
import { bootId } from '../daemon/processes.ts';
import type { Undertaking } from '../executor/stage.ts';
import type { Setting } from './setting.ts';

/** Ends the run. It is no TowlineError, so that no `rescue` or `always` takes it for a failure. */
export class RebootDue extends Error {}

/** Lets each `reboot` task have one reboot, and no other until a run has got by without reaching it. */
export class Reboots {
  private readonly setting: Setting;
  private readonly reached = new Set<string>();

  constructor(setting: Setting) {
    this.setting = setting;
  }

  /** The task's result, or why it is held. If the reboot is still to come, it throws. */
  answer({ label, args, check }: Undertaking): Dict | string {
    const { history, revision } = this.setting;
    const done = history.rebooted?.tasks ?? [];
    this.reached.add(label.id);
    if (done.includes(label.id) && !history.rebooted?.resuming) {
      return 'The host has rebooted for this task, and it asks again. It is held so that the host does not reboot in a loop';
    }
    if (check || done.includes(label.id)) return dict({ changed: true, rebooted: true, elapsed: 0 });
    if (!isSystemAgent()) throw new Unsupported("Only the machine's own agent, run as root, may reboot it");
    const message = quote(str(args.get('msg') ?? 'Reboot initiated by Towline'));
    const command = str(args.get('reboot_command') ?? `shutdown -r now ${message}`);
    const seconds = (name: string, usual: number): number => Math.max(Math.trunc(Number(args.get(name))), 0) || usual;
    updateHistory((next) => {
      next.rebooted = { revision, tasks: [...done, label.id], resuming: true };
      next.reboot = {
        boot: bootId(),
        command,
        delaySeconds: seconds('pre_reboot_delay', 0),
        timeoutSeconds: seconds('reboot_timeout', 600),
      };
    });
    throw new RebootDue(label.written ?? label.name);
  }

  converged(): void {
    const { history, revision } = this.setting;
    if (!history.rebooted) return;
    updateHistory((next) => {
      next.rebooted = { revision, tasks: history.rebooted?.tasks.filter((id) => this.reached.has(id)) ?? [] };
    });
  }
}
