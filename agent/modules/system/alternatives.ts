import { stateDiff } from '../../driver/diff.ts';
import type { Host } from '../../host/host.ts';
import type { State } from '../../module/attributes.ts';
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

function shown(link: string, { path, priority, followers }: Choice): State {
  const subcommands = followers.map(({ link, name, path }) => ({ link, name, path }));
  return { state: 'present', link, path, priority, ...(subcommands.length > 0 && { subcommands }) };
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
    host.manages(`/etc/alternatives/${name}`);

    const steps: (readonly [words: string[], message: string, outcome: State])[] = [];
    const priority = args.priority ?? known?.priority ?? 50;
    const followers = subcommands ?? known?.followers ?? [];
    if (state === 'absent') {
      if (known)
        steps.push([['--remove', name, known.path], `Remove alternative '${path}' from '${name}'.`, { state }]);
    } else if (
      path !== undefined &&
      (known?.priority !== priority || describe(known.followers) !== describe(followers))
    ) {
      if (!host.exists(path)) fail(`Specified path ${path} does not exist`);
      const link = args.link ?? group?.link ?? fail(`'link' is needed to install the new alternative '${name}'`);
      const others = followers.flatMap((follower) => ['--slave', follower.link, follower.name, follower.path]);
      steps.push([
        ['--install', link, name, path, String(priority), ...option('--family', family), ...others],
        `Install alternative '${path}' for '${name}'.`,
        { ...shown(link, { path, priority, family, followers }), family: family ?? null },
      ]);
    }
    if (state === 'selected' && (path === undefined ? selected?.family !== family : selected?.path !== path))
      steps.push([
        ['--set', name, path ?? family ?? ''],
        `Set alternative '${path ?? family}' for '${name}'.`,
        { state },
      ]);
    if (state === 'auto' && group?.mode === 'manual')
      steps.push([['--auto', name], `Set alternative to auto for '${name}'.`, { state: 'present' }]);

    const before = group ? (known ? shown(group.link, known) : { state: 'absent' }) : {};
    const diff = stateDiff({ before, after: Object.assign({}, ...steps.map(([, , outcome]) => outcome)) });
    for (const [index, [words]] of steps.entries()) yield* run([tool, ...words], { diff: index === 0 && diff });
    return { msg: steps.map(([, message]) => message).join(' ') };
  },
});
