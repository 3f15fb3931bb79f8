import { dirname, resolve } from 'node:path';
import type { Listener, Recap } from '#shared/events/events.ts';
import { loadPlaybook } from '#shared/playbook/load.ts';
import type { Play } from '#shared/playbook/model.ts';
import { shortPath } from '#shared/source/explanation.ts';
import { remembered } from '#shared/text/remembered.ts';
import { type ScopeSources, Scopes } from '#shared/variables/scopes.ts';
import { ModuleRunner } from '../driver/runner.ts';
import { diskSources } from '../project/disk-sources.ts';
import { Libraries } from './libraries.ts';
import { runPlay } from './play.ts';
import type { Safeguards, Stage } from './stage.ts';
import type { Run, RunOptions, SourceFile } from './state.ts';

export interface RunRequest extends Pick<ScopeSources, 'project' | 'config' | 'inventory' | 'extraVars'> {
  /** Playbooks and the paths in errors are relative to this folder. */
  readonly root: string;
  readonly options: RunOptions;
  readonly stage: Stage;
  readonly safeguards?: Safeguards | undefined;
  /** What every child process starts with. */
  readonly environment: Readonly<Record<string, string>>;
  /** Gets events as they are. It must pass each through `redact` before it shows or keeps anything. */
  readonly listener: Listener;
}

interface RunResult {
  readonly recaps: ReadonlyMap<string, Recap>;
  /** ansible-playbook's: 0, 2 if a host failed, 4 if one was unreachable. */
  readonly exitCode: number;
}

export function openScopes(request: RunRequest, playbookFolder: string): Scopes {
  const { stage, listener } = request;
  const warn: ScopeSources['warn'] = (message, at, secret) => listener({ type: 'warning', message, at, secret });
  return new Scopes(
    { ...request, outside: stage.outside, peer: (host, open) => stage.peer?.(host, open), warn },
    playbookFolder,
  );
}

/**
 * Runs the plays of each playbook, with a recap after each, until one ends with a host that has failed. An error that
 * is no task's failure, such as a missing handler, is thrown, and there is no recap.
 */
export async function runPlays(
  request: RunRequest,
  scopes: Scopes,
  ...playbooks: (readonly Play[])[]
): Promise<RunResult> {
  const { options, stage, safeguards, environment, listener } = request;
  const sourceFiles = new Map<string, SourceFile>();
  const run: Run = {
    scopes,
    options,
    stage,
    safeguards,
    environment,
    emit: listener,
    sources: diskSources(request.root),
    modules: new ModuleRunner(environment),
    libraries: new Libraries(scopes, options.pythonModules === true),
    sourceFile: (path) =>
      remembered(sourceFiles, path, () => ({
        name: shortPath(path, request.root),
        encrypted: scopes.project.isEncrypted(path),
      })),
    recaps: new Map(),
    stats: new Map(),
    lost: new Map(),
    unsettled: [],
    inventoryEdits: [],
    awaitedTask: options.startAtTask,
    stepping: options.step === true,
  };
  try {
    for (const plays of playbooks) {
      for (const [index, play] of plays.entries()) if (!(await runPlay(run, play, index))) break;
      listener({ type: 'recap', hosts: run.recaps, stats: run.stats });
      if (run.lost.size > 0) break;
    }
  } finally {
    await run.modules.close();
  }
  if (run.awaitedTask !== undefined)
    listener({ type: 'warning', message: `no task is named '${run.awaitedTask}', so none ran` });
  const lost = new Set(run.lost.values());
  return { recaps: run.recaps, exitCode: lost.has('unreachable') ? 4 : lost.has('failed') ? 2 : 0 };
}

/** Loads all the playbooks, so that a broken one stops the run before it starts, and then runs them. */
export async function runPlaybooks(request: RunRequest, playbooks: readonly string[]): Promise<RunResult> {
  const scopes = openScopes(request, dirname(resolve(request.root, playbooks[0] ?? '')));
  return runPlays(request, scopes, ...playbooks.map((name) => loadPlaybook(scopes, name, request.root)));
}
