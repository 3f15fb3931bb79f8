import { basename } from 'node:path';
import { accumulated } from '#shared/playbook/keywords.ts';
import { COMMANDS } from '#shared/playbook/model.ts';
import { longJson } from '#shared/text/long-json.ts';
import { shortName } from '#shared/text/short-name.ts';
import { WithheldError } from '#shared/values/absence.ts';
import { Withheld } from '#shared/values/value.ts';
import { encode } from '#shared/wire/codec.ts';
import { hashOf, type Tree } from '#shared/wire/content.ts';
import type { Undertaking } from '../executor/stage.ts';
import { MODULE_NAMES } from '../modules/catalogue.ts';
import type { Setting } from './setting.ts';

/** These cannot tell looking from changing. Every other module knows when it is about to change something. */
const BLIND = [...COMMANDS, 'uri', 'mysql_query', 'postgresql_query'];

/** Whether a task runs the project's own code even in check mode: by `check_mode: false`, or as a module of its own. */
function isProbe({ task, module, check }: Undertaking): boolean {
  return !MODULE_NAMES.includes(module) || (!check && accumulated(task, 'check_mode').length > 0);
}

/** Whether a command, or the like, is written as a question to the host. */
function onlyAsks({ task, module, topics }: Undertaking): boolean {
  if (MODULE_NAMES.includes(module) && !BLIND.includes(shortName(module))) return false;
  if (task.keywords.get('changed_when') === false) return true;
  return task.keywords.has('register') && topics.length === 0 && !task.handler;
}

/** Differs if what the task would run differs: its arguments, surroundings, or a file or folder that it names. */
function fingerprint({ module, args, environment, user }: Undertaking, tree: Tree): string {
  const call = longJson([module, encode(args), environment, user]);
  const source = args.has('src') ? basename(String(args.get('src'))) : undefined;
  const inSource = (path: string): boolean => source === '.' || path.split('/').some((part) => part === source);
  const files = tree.files.filter(
    ({ path }) => inSource(path) || call.includes(basename(path).replace(/\.[^.]*$/, '')),
  );
  return hashOf(call + files.map(({ hash }) => hash).join()).slice(0, 32);
}

/** Keeps a plan or an audit from changing the host. Its handlers do not run for real, so they would be lost too. */
export class Probes {
  private readonly setting: Setting;
  /** The fingerprints of those that this run has reached. */
  readonly reached: Set<string> = new Set();
  private leftOut = false;
  /** Why the task under way is left out. */
  private reason: string | undefined;

  constructor(setting: Setting) {
    this.setting = setting;
  }

  /** Throws in a plan if no published run has had the same task. */
  beforeTask(undertaking: Undertaking): void {
    if (!isProbe(undertaking)) return;
    const { job, content, history } = this.setting;
    const print = fingerprint(undertaking, content.tree);
    this.reached.add(print);
    if (job.plan && !history.probes?.includes(print))
      this.leaveOut('It is new or edited, and would really run in check mode');
  }

  /** Throws if this run must not make the change. */
  beforeChange(undertaking: Undertaking): void {
    if (this.setting.job.check && !undertaking.check && !onlyAsks(undertaking))
      this.leaveOut("With 'check_mode: false' it would really change the host");
  }

  /** Why a task that has met a withheld value is held, if one that was left out accounts for it. */
  excuse(): string | undefined {
    const { reason } = this;
    this.reason = undefined;
    return reason ?? (this.leftOut ? 'It depends on a task that was left out' : undefined);
  }

  /** Its result is withheld, so that a task which reads it is not taken for one that would fail. */
  private leaveOut(why: string): never {
    this.leftOut = true;
    this.reason = `${why}, so ${this.setting.job.plan ? 'a plan' : 'an audit'} leaves it out`;
    throw new WithheldError(new Withheld(this.reason));
  }
}
