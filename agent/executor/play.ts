import { batchesOf, hostsOf, patternsOf } from '#shared/playbook/hosts.ts';
import type { Play } from '#shared/playbook/model.ts';
import { implicitTask } from '#shared/playbook/task.ts';
import { Unsupported } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import type { Raw } from '#shared/values/value.ts';
import { Evaluation } from './evaluation.ts';
import { flushHandlers, notify } from './handlers.ts';
import { showName } from './label.ts';
import { promptVariables } from './prompts.ts';
import { type Frame, type HostRun, isRunning, type PlayRun, type Run } from './state.ts';
import { evenIfFailed, runSteps } from './steps.ts';

/** These differ in how hosts interleave, not in what each does. All are run as `linear`. */
const STRATEGIES = /^(ansible\.builtin\.)?(mitogen_)?(linear|free|host_pinned|debug)$/;

function startHost(name: string): HostRun {
  return {
    name,
    state: 'running',
    fallen: false,
    pardons: 0,
    refused: false,
    leavingRole: false,
    restoring: false,
    topics: new Set(),
    spoilt: new Set(),
    due: new Map(),
    nextHandler: 0,
    rolesBegun: new Set(),
    rolesDone: new Set(),
  };
}

async function gatherFacts(frame: Frame, evaluation: Evaluation): Promise<void> {
  const { run, play, hosts } = frame.batch;
  const policy = run.scopes.config.text('DEFAULT_GATHERING');
  if (!(evaluation.flag('gather_facts') ?? policy !== 'explicit')) return;
  const options = ['gather_subset', 'gather_timeout', 'fact_path'].filter((key) => play.keywords.has(key));
  const args = new Map(options.map((key) => [key, play.keywords.get(key) ?? null]));
  const tags: [string, Raw][] = play.keywords.get('tags') ? [] : [['tags', 'always']];
  const task = implicitTask(play, 'gather_facts', args, [['name', 'Gathering Facts'], ['run_once', false], ...tags]);
  const known = ({ name }: HostRun): boolean =>
    policy === 'smart' && run.scopes.state(name).facts.values.has('module_setup');
  await runSteps(
    frame,
    [task],
    hosts.filter((host) => !known(host)),
  );
}

async function runBatch(batch: PlayRun, evaluation: Evaluation): Promise<void> {
  const { run, play, index } = batch;
  const frame: Frame = { batch, rescued: false, flushing: false };
  const forced = evaluation.flag('force_handlers') ?? run.scopes.config.flag('DEFAULT_FORCE_HANDLERS');
  await gatherFacts(frame, evaluation);
  for (const section of play.sections) {
    const hosts = batch.hosts.filter(isRunning);
    await runSteps(frame, section, hosts);
    if (section === play.sections.at(-1) && !batch.stopped) {
      for (const host of hosts.filter(isRunning))
        notify(frame, host, undefined, run.safeguards?.owed(index) ?? [], false);
    }
    const flush = (): Promise<void> => flushHandlers(frame, hosts.filter(isRunning));
    await (forced ? evenIfFailed(hosts, flush) : flush());
  }
}

/** Runs a play, batch by batch. Tells whether the plays after it may run. */
export async function runPlay(run: Run, play: Play, index: number): Promise<boolean> {
  const { scopes, stage } = run;
  scopes.playbookFolder = play.folder;
  scopes.progress = undefined;
  await promptVariables(run, play);
  const evaluation = Evaluation.of(scopes, play);
  const strategy = evaluation.text('strategy') ?? scopes.config.text('DEFAULT_STRATEGY') ?? 'linear';
  if (!STRATEGIES.test(strategy)) {
    throw new Unsupported(`The strategy '${strategy}' is not supported`, { at: positionOf(play.keywords, 'strategy') });
  }
  const matched = hostsOf(scopes, scopes.inventory, play, run.options.limit);
  const all = stage.playHosts?.(play, matched) ?? matched;
  const title = showName(play.keywords.get('name'), evaluation);
  const name = title.name || patternsOf(scopes, play).join(',');
  const batches = batchesOf(scopes, play, all).filter((names) => names.some((host) => stage.acts(host)));
  if (batches.length === 0) {
    run.emit({ type: 'play', ...title, name, hosts: [] });
    run.emit({ type: 'no-hosts', why: 'matched' });
  }
  const gone = new Set<string>();
  for (const names of batches) {
    const acted = names.filter((host) => stage.acts(host));
    const hosts = acted.filter((host) => !run.lost.has(host)).map(startHost);
    const stands = (): ((host: string) => boolean) => {
      const out = new Set(
        hosts
          .filter(({ state, fallen }) => fallen || state === 'ended' || state === 'unreachable')
          .map((host) => host.name),
      );
      return (host) => !run.lost.has(host) && !gone.has(host) && !out.has(host);
    };
    scopes.progress = {
      name,
      all: [...all],
      standing: () => all.filter(stands()),
      batch: () => names.filter(stands()),
    };
    const limit = evaluation.text('max_fail_percentage')?.replace('%', '');
    const batch: PlayRun = {
      run,
      play,
      index,
      hosts,
      all,
      serial: play.keywords.has('serial') && names.length < all.length ? names.length : undefined,
      maxFailPercentage: limit === undefined ? undefined : evaluation.number('max_fail_percentage', limit),
      stopped: undefined,
    };
    run.emit({ type: 'play', ...title, name, hosts: acted });
    await runBatch(batch, evaluation).finally(() => run.safeguards?.playEnded(index));
    for (const { name: host, state } of hosts) {
      if (state === 'failed' || state === 'unreachable') run.lost.set(host, state);
      else if (state === 'ended') gone.add(host);
    }
    const allLost = hosts.length === acted.length && hosts.every((host) => run.lost.has(host.name));
    if (batch.stopped === 'playbook' || allLost) return false;
    if (batch.stopped === 'play') break;
  }
  return true;
}
