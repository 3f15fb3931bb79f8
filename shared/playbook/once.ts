import { shortName } from '../text/short-name.ts';
import { isDict, type Raw, type RawDict, sourceOf } from '../values/value.ts';
import { accumulated } from './keywords.ts';
import { ancestry, type Block, COMMANDS, type Step, type Task } from './model.ts';

/** The forms of task that change something every time that they are reached. */
export type OnceForm = 'command' | 'restart' | 'import' | 'reset' | 'reboot';

const SERVICES = ['service', 'systemd', 'systemd_service', 'sysvinit', 'supervisorctl'];

/** What tells the host's present state, as against what kind of host it is. */
const LIVE_FACTS =
  /^(ansible_)?(packages|services|getent_\w+)$|^ansible_(ansible_)?(local|mounts|swap\w+|selinux|apparmor|cmdline|date_time|uptime_seconds)$/;
const LIVE_LOOK =
  /\bis\s+(not\s+)?(exists|file|directory|link|link_exists|mount)\b|\b(lookup|query|q)\(\s*['"][\w.]*(pipe|url|lines)['"]|\bnow\(/;

/** A command that nothing tells when it has changed something, so it always says that it has. */
export function isUnguardedCommand(task: Task, module: string, args: RawDict): boolean {
  const guarded = args.has('creates') || args.has('removes') || task.keywords.has('changed_when');
  return COMMANDS.has(shortName(module)) && !guarded;
}

function inRescue(task: Task): boolean {
  return ancestry(task).some(
    (level) => level.parent?.kind === 'block' && (level.parent as Block).rescue.includes(level as Step),
  );
}

/** A task's form, leaving its `when` aside. A handler and a rescue run for a reason, so they have none. */
export function onceForm(task: Task, module: string, args: RawDict): OnceForm | undefined {
  const form = (): OnceForm | undefined => {
    const name = shortName(module);
    const state = args.get('state');
    if (isUnguardedCommand(task, module, args)) return task.keywords.has('register') ? undefined : 'command';
    if (SERVICES.includes(name) || name === 'ufw') {
      return state === 'restarted' || state === 'reloaded' ? 'restart' : state === 'reset' ? 'reset' : undefined;
    }
    if (name === 'iptables') return [true, 'yes', 'true'].includes(args.get('flush') as string) ? 'reset' : undefined;
    if (name === 'mysql_db' || name === 'postgresql_db')
      return state === 'import' || state === 'restore' ? 'import' : undefined;
    return name === 'reboot' ? 'reboot' : undefined;
  };
  const found = task.handler ? undefined : form();
  return found && !inRescue(task) ? found : undefined;
}

/** The Jinja in a value. Plain text counts only where a keyword takes a bare expression. */
function expressionsIn(raw: Raw | undefined, bare: boolean): string[] {
  if (Array.isArray(raw)) return raw.flatMap((item) => expressionsIn(item, bare));
  if (isDict(raw)) return [...raw.values()].flatMap((item) => expressionsIn(item, false));
  const source = sourceOf(raw);
  if (source === undefined) return [];
  return bare ? [source] : typeof raw === 'string' ? [] : (source.match(/\{[{%].*?[}%]\}/gs) ?? []);
}

function namesIn(expression: string): string[] {
  const plain = expression
    .replace(/ansible_facts(?:\.get\(|\.|\[)\s*(['"]?)(\w+)\1/g, 'ansible_$2')
    .replace(/'[^']*'|"[^"]*"/g, '');
  return plain.match(/(?<![\w.])[A-Za-z_]\w*/g) ?? [];
}

/** Follows which variables come from looking at the host during the run. */
export class RunTimeNames {
  private readonly definition: (task: Task, name: string) => Raw | undefined;
  private readonly names = new Set<string>();

  /** `definition` gives a variable as written, where the task stands. */
  constructor(definition: (task: Task, name: string) => Raw | undefined) {
    this.definition = definition;
  }

  /** To be called for each task, in order, once it has been reached. */
  note(task: Task, module: string): void {
    const register = task.keywords.get('register');
    if (typeof register === 'string') this.names.add(register);
    if (shortName(module) !== 'set_fact') return;
    const conditional = this.hasRunTimeWhen(task);
    for (const [name, raw] of task.args) {
      if (conditional || this.reads(task, expressionsIn(raw, false), new Set())) this.names.add(String(name));
    }
  }

  /** Whether a `when` of the task, or of what holds or included it, depends on the host's present state. */
  hasRunTimeWhen(task: Task): boolean {
    const conditions = accumulated(task, 'when').flatMap(({ raw }) => expressionsIn(raw, true));
    return this.reads(task, conditions, new Set());
  }

  private reads(task: Task, expressions: readonly string[], seen: Set<string>): boolean {
    const isRunTime = (name: string): boolean => {
      if (this.names.has(name) || LIVE_FACTS.test(name)) return true;
      if (seen.has(name)) return false;
      seen.add(name);
      const control = task.keywords.get('loop_control');
      const item = (isDict(control) && control.get('loop_var')) || 'item';
      const raw = task.loop && name === item ? task.loop.terms : this.definition(task, name);
      return this.reads(task, expressionsIn(raw, false), seen);
    };
    return expressions.some((expression) => LIVE_LOOK.test(expression) || namesIn(expression).some(isRunTime));
  }
}
