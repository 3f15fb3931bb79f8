import { hostname } from 'node:os';
import { Command } from 'commander';
import type { FollowAnswer, PublishAnswer } from '#server/routes/revisions.ts';
import { TowlineError } from '#shared/source/error.ts';
import { type Connection, connect } from '../operator/connection.ts';
import { addProjectOptions, choicesOf, type ProjectFlags, sendProject, whileLoading } from '../operator/project.ts';
import { duration, terminal } from '../operator/tables.ts';
import { addWaitOptions, type WaitFlags, waits, watchRollout } from '../operator/watching.ts';
import { printWarning } from '../workspace.ts';

interface Flags extends ProjectFlags, WaitFlags {
  readonly all?: boolean;
  readonly branch?: string;
  readonly poll?: number;
  readonly unfollow?: boolean;
}

const GIT_URL = /^([a-z+]+:\/\/|[\w.-]+@[\w.-]+:)/;

async function fromGit(server: Connection, url: string, flags: Flags): Promise<PublishAnswer> {
  const { branch, poll: seconds, all } = flags;
  const answer = await whileLoading(() =>
    server.send<FollowAnswer>('PUT', '/git', {
      url,
      branch,
      seconds,
      all,
      choices: choicesOf(flags),
    }),
  );
  terminal.line(
    `The server will publish each new commit. For a webhook, use ${answer.webhook.url} with the secret ${answer.webhook.secret}`,
  );
  return answer;
}

async function fromFolder(server: Connection, target: string, flags: Flags): Promise<PublishAnswer> {
  if (flags.branch !== undefined || flags.poll !== undefined) {
    throw new TowlineError('--branch and --poll go with a git URL', {
      hint: "For a repository on the server's own disk, write file:///PATH.",
    });
  }
  const { snapshot, root } = await sendProject(server, target, flags);
  const source = `${hostname()}:${root}`.slice(0, 1000);
  return whileLoading(() => server.send('POST', '/rollouts', { snapshot, source, all: flags.all }));
}

async function publish(target: string, flags: Flags): Promise<void> {
  const server = await connect();
  if (flags.unfollow) {
    await server.send('DELETE', '/git');
    return terminal.line('The server no longer follows the repository. Hosts keep the revision that they have.');
  }
  const { rollout, unchanged } = await (GIT_URL.test(target) ? fromGit : fromFolder)(server, target, flags);
  for (const warning of rollout.warnings) printWarning(warning);
  const overrides = rollout.overrides.length > 0 ? ` with ${rollout.overrides.join(' ')}` : '';
  terminal.line(
    unchanged
      ? `Revision ${rollout.revision} is already published.`
      : `Published revision ${rollout.revision}${overrides}.`,
  );
  if (waits(flags) && !(unchanged && rollout.state === 'complete')) await watchRollout(server, rollout);
}

export default addWaitOptions(addProjectOptions(new Command('publish')))
  .description('Send a project to the fleet. It goes out in waves, and stops at the first new failure.')
  .argument('[source]', "the project's folder, or a git URL for the server to follow", '.')
  .option('--all', 'skip the waves')
  .option('--branch <name>', "the branch to follow (default: the repository's own)")
  .option('--poll <duration>', 'how often to look for a new commit; 0 for the webhook alone (default: 1m)', duration)
  .option('--unfollow', 'stop following the repository')
  .addHelpText(
    'after',
    '\nExamples:\n  towline publish -i production\n  towline publish https://git.example.com/ops/site.git --branch main',
  )
  .action(publish);
