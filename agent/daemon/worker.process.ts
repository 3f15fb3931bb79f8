import { messageOf } from '#shared/source/error.ts';
import { closeRun } from './closing.ts';
import { Convergence } from './converge.ts';
import type { Job, Letter, WorkerMessage } from './job.ts';
import { acquireRunLock } from './lock.ts';

const PROGRESS_MS = 300;

function tell(message: WorkerMessage, then: () => void = () => {}): void {
  if (process.connected) process.send?.(message, undefined, undefined, then);
  else then();
}

/** The report is queued here, because the supervisor may have been restarted since it began the run. */
function close(job: Job, letter: Letter, interrupted: boolean): void {
  try {
    closeRun(job, letter, interrupted);
  } catch (error) {
    process.stderr.write(`The run could not be recorded: ${messageOf(error)}\n`);
  }
}

async function work(job: Job): Promise<void> {
  const convergence = new Convergence(job);
  const { recorder } = convergence;
  const stopped = (): void => {
    const late = process.uptime() >= job.timeoutSeconds - 1;
    const what = late ? `The run timed out after ${job.timeoutSeconds} s` : 'The run was told to stop';
    const letter = convergence.letter({
      outcome: 'failed',
      error: recorder.current ? `${what}, in the task '${recorder.current}'` : what,
    });
    close(job, letter, true);
    // Nothing more may run, and a command that was stopped too must not be taken for a task that failed.
    tell({ done: letter });
    process.exit(1);
  };
  process.once('SIGTERM', stopped);
  const release = await acquireRunLock();
  const progress = setInterval(() => tell({ progress: recorder.progress(job.id) }), PROGRESS_MS);
  const letter = await convergence.run();
  clearInterval(progress);
  process.off('SIGTERM', stopped).on('SIGTERM', () => {});
  close(job, letter, false);
  release();
  tell({ done: letter }, () => process.exit(0));
}

// systemd-run adds this one.
delete process.env.INVOCATION_ID;
process.umask(0o022);
process.stderr.on('error', () => {});
process.once('message', (job: Job) => void work(job));
tell({ started: true });
