import type { Host } from '../../host/host.ts';
import { defineModule, fail } from '../../module/module.ts';
import { choice, int, listOf, path, record, str } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';
import { option } from './options.ts';

interface Follower {
  readonly name: string;
  readonly link: string;
  readonly path: string;
}

interface Choice {
  readonly path: string;
  readonly priority: number;
  readonly family: string | undefined;
  readonly followers: readonly Follower[];
}

interface LinkGroup {
  readonly mode: string;
  readonly link: string;
  readonly choices: readonly Choice[];
}

/**
 * dpkg and Red Hat's tool keep a group alike, a value a line: its mode and link, its followers' names and links, an
 * empty line, and then each choice's path, priority and followers' paths. Red Hat puts `@family@` before a priority.
 */
function readGroup(host: Host, name: string): LinkGroup | undefined {
  const text = host.readText(`/var/lib/dpkg/alternatives/${name}`) ?? host.readText(`/var/lib/alternatives/${name}`);
  if (text === undefined) return undefined;
  const lines = text.split('\n').values();
  const next = (): string => lines.next().value ?? '';
  const [mode, link] = [next(), next()];
  const followers: Omit<Follower, 'path'>[] = [];
  for (let name = next(); name; name = next()) followers.push({ name, link: next() });
  const choices: Choice[] = [];
  for (let path = next(); path; path = next()) {
    const [, family, priority] = /^(?:@(.*)@)?(-?\d+)/.exec(next()) ?? [];
    const own = followers.map((follower) => ({ ...follower, path: next() })).filter(({ path }) => path);
    choices.push({ path, priority: Number(priority), family, followers: own });
  }
  return { mode, link, choices };
}

function describe(followers: readonly Follower[]): string {
  return followers
    .map(({ name, link, path }) => [name, link, path].join('\n'))
    .sort()
    .join('\n');
}

export default defineModule({
  name: 'community.general.alternatives',
  summary: 'Register or select one of the programs behind a generic name.',
  params: {
    name: str('The generic name, such as `editor`.', { required: true }),
    path: path('The program.'),
    family: str("On Red Hat's systems, a family of programs to select in place of one `path`."),
    link: path('The link that users run. Needed for a new name.'),
    priority: int('Its rank in automatic mode. A new one gets 50.'),
    state: choice(
      'Register it, and also select it or leave the choice to priorities; or remove it.',
      ['present', 'selected', 'auto', 'absent'],
      {
        default: 'selected',
      },
    ),
    subcommands: listOf(
      record('Links that follow the main one, such as its manual page.', {
        name: str('Its generic name.', { required: true }),
        link: path('Its link.', { required: true }),
        path: path('What the link leads to.', { required: true }),
      }),
      { aliases: ['slaves'] },
    ),
  },
  rules: { oneOf: [['path', 'family']] },

  async *converge({ name, path, family, state, subcommands, ...args }, host) {
    if (name.includes('/')) fail(`'${name}' is not the name of an alternative: give a path as 'link'`);
    const tool = program(host, 'update-alternatives');
    const group = readGroup(host, name);
    const selected = group?.choices.find((choice) => choice.path === host.readLink(`/etc/alternatives/${name}`));
    const known = group?.choices.find((choice) => choice.path === path);
    const done: string[] = [];
    host.manages(`/etc/alternatives/${name}`);

    if (state === 'absent') {
      if (!known) return { msg: '' };
      yield* run([tool, '--remove', name, known.path]);
      return { msg: `Remove alternative '${path}' from '${name}'.` };
    }
    const priority = args.priority ?? known?.priority ?? 50;
    const followers = subcommands ?? known?.followers ?? [];
    if (path !== undefined && (known?.priority !== priority || describe(known.followers) !== describe(followers))) {
      if (!host.exists(path)) fail(`Specified path ${path} does not exist`);
      const link = args.link ?? group?.link ?? fail(`'link' is needed to install the new alternative '${name}'`);
      const others = followers.flatMap((follower) => ['--slave', follower.link, follower.name, follower.path]);
      yield* run([tool, '--install', link, name, path, String(priority), ...option('--family', family), ...others]);
      done.push(`Install alternative '${path}' for '${name}'.`);
    }
    if (state === 'selected' && (path === undefined ? selected?.family !== family : selected?.path !== path)) {
      yield* run([tool, '--set', name, path ?? family ?? '']);
      done.push(`Set alternative '${path ?? family}' for '${name}'.`);
    }
    if (state === 'auto' && group?.mode === 'manual') {
      yield* run([tool, '--auto', name]);
      done.push(`Set alternative to auto for '${name}'.`);
    }
    return { msg: done.join(' ') };
  },
});
