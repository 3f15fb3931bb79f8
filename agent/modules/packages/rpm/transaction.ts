import { setTimeout } from 'node:timers/promises';
import type { CommandResult, Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { fail } from '../../../module/module.ts';
import { program } from '../../../module/run.ts';
import { installedRpms, nevra } from './database.ts';
import { type DnfArgs, dnfOptions } from './dnf-params.ts';

/** One row of the table that dnf shows before it asks. */
interface Step {
  /** The heading's first word: Installing, Upgrading, Downgrading, Removing and so on. */
  readonly action: string;
  readonly name: string;
  readonly nevra: string;
}

const env = { LC_ALL: 'C.UTF-8', LANGUAGE: 'C.UTF-8' };
const LOCKED = /already locked by|Failed to obtain rpm transaction lock/;

function stepsIn(table: string): Step[] {
  return table.split(/^(?=\S)/m).flatMap((section) => {
    const action = /^(Installing|Upgrading|Downgrading|Reinstalling|Removing)\b.*:\n/.exec(section)?.[1];
    // dnf breaks a row after any cell that is too wide.
    const rows = action ? [...section.matchAll(/^ (\S+)\s+(\w+)\s+(?:0:)?(\S+-\S+)\s/gm)] : [];
    return rows.map(([, name = '', arch, version]) => ({
      action: action ?? '',
      name,
      nevra: `${name}-${version}.${arch}`,
    }));
  });
}

/** dnf, as one task uses it. */
export class Dnf {
  private readonly host: Host;
  private readonly args: DnfArgs;
  private readonly argv: readonly string[];

  constructor(host: Host, args: DnfArgs) {
    this.host = host;
    this.args = args;
    this.argv = [program(host, args.use_backend === 'dnf5' ? 'dnf5' : 'dnf'), ...dnfOptions(args)];
  }

  /** Whether to try again after this outcome, once a moment has passed. */
  private async waited({ rc, stdout, stderr }: CommandResult, since: number): Promise<boolean> {
    if (rc === 0 || !LOCKED.test(stdout + stderr) || Date.now() - since >= this.args.lock_timeout * 1000) return false;
    await setTimeout(1000);
    return true;
  }

  private async attempt(words: readonly string[]): Promise<CommandResult> {
    for (const since = Date.now(); ;) {
      const result = await this.host.query({ argv: [...this.argv, '--assumeno', ...words], env });
      if (!(await this.waited(result, since))) return result;
    }
  }

  private failed({ rc, stdout, stderr }: CommandResult): never {
    const missing = [...`${stdout}${stderr}`.matchAll(/^No match for argument: (.*)/gm)];
    const failures = missing.map(([, name]) => `No package ${name} available.`);
    return fail(failures.length > 0 ? 'Failed to install some of the specified packages' : stderr.trim(), {
      failures,
      rc,
      results: [],
    });
  }

  async ask(...words: string[]): Promise<string> {
    const result = await this.attempt(['--quiet', ...words]);
    return result.rc === 0 ? result.stdout : this.failed(result);
  }

  /** What a command would do. Nothing if it has nothing to do; no steps if it would only change the state of a module. */
  async plan(words: readonly string[]): Promise<Step[] | undefined> {
    const result = await this.attempt(words);
    if (result.rc === 0) return undefined;
    if (!/^Operation aborted/m.test(`${result.stdout}\n${result.stderr}`)) this.failed(result);
    const steps = stepsIn(result.stdout);
    // dnf offers to install a group again even when it has all its packages.
    return steps.length > 0 || /^\w+ modules?\b.*:$/m.test(result.stdout) ? steps : undefined;
  }

  /** Tells whether it was really done. */
  async *run(words: readonly string[], incidental: boolean = false): Changes<boolean> {
    for (const since = Date.now(); ;) {
      const { command } = yield { kind: 'run', argv: [...this.argv, '--assumeyes', ...words], env, incidental };
      if (!command || command.rc === 0) return command !== undefined;
      if (!(await this.waited(command, since))) this.failed(command);
    }
  }

  /** Carries out a plan, and gives the lines of Ansible's `results`. */
  async *transact(words: readonly string[], steps: readonly Step[]): Changes<string[]> {
    const { download_only, download_dir, installroot } = this.args;
    const present = async (): Promise<Set<string>> =>
      new Set((await installedRpms(this.host, installroot)).filter(({ arch }) => arch).map(nevra));
    const before = await present();
    const download = download_only ? ['--downloadonly', ...(download_dir ? [`--destdir=${download_dir}`] : [])] : [];
    const done = yield* this.run(words.toSpliced(1, 0, ...download));
    if (!done || download_only) {
      const got = download_only ? 'Downloaded' : 'Installed';
      return steps.map((step) => `${step.action === 'Removing' ? 'Removed' : got}: ${step.nevra}`);
    }
    const after = await present();
    return [
      ...[...after.difference(before)].map((one) => `Installed: ${one}`),
      ...[...before.difference(after)].map((one) => `Removed: ${one}`),
    ];
  }
}
