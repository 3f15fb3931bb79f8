import { join } from 'node:path';
import { split } from '#shared/python/shlex.ts';
import type { Host } from '../../host/host.ts';
import { ensureDirectory } from '../../module/ensure.ts';
import { flags } from '../../module/flags.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, path, str } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';

interface Manifest {
  readonly version?: string;
  readonly dependencies?: Record<string, string>;
  readonly devDependencies?: Record<string, string>;
}

function manifestIn(host: Host, folder: string): Manifest | undefined {
  const file = join(folder, 'package.json');
  const text = host.readText(file)?.replace(/^\ufeff/, '');
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    return fail(`${file} is not JSON: ${(error as Error).message}`);
  }
}

export default defineModule({
  name: 'community.general.npm',
  summary: 'Install and remove Node.js packages.',
  params: {
    name: str("A package. Without one, all that the folder's package.json names."),
    version: str('Its version.'),
    path: path('The folder to install into.'),
    global: bool('Install for the whole host.', { default: false }),
    state: choice('What becomes of it.', ['absent', 'latest', 'present'], { default: 'present' }),
    ci: bool('Install exactly what the lock file says, anew each time.', { default: false }),
    production: bool('Leave out development dependencies.', { default: false }),
    registry: str('The registry to use.'),
    executable: path('The npm to use.'),
    ignore_scripts: bool("Do not run the packages' scripts.", { default: false }),
    unsafe_perm: bool('Pass `--unsafe-perm`.', { default: false }),
    no_optional: bool('Leave out optional dependencies.', { default: false }),
    no_bin_links: bool("Make no links to the packages' programs.", { default: false }),
    force: bool('Pass `--force`.', { default: false }),
  },
  rules: {
    requiredIf: [
      ['state', 'absent', ['name']],
      ['global', false, ['path']],
    ],
  },

  async *converge(args, host) {
    const { name, version, state } = args;
    if (name?.startsWith('-')) fail(`'${name}' is not the name of a package`);
    const cwd = args.global ? undefined : args.path;
    const npm = args.executable ? split(args.executable) : [program(host, 'npm')];
    // A registry's address may hold a password, so it stays off the command line.
    const env: Record<string, string> = args.registry ? { npm_config_registry: args.registry } : {};
    const options = flags({
      '--global': args.global,
      '--production': args.production,
      '--ignore-scripts': args.ignore_scripts,
      '--unsafe-perm': args.unsafe_perm,
      '--no-optional': args.no_optional,
      '--no-bin-links': args.no_bin_links,
      '--force': args.force,
    });
    const root = async (): Promise<string> => (await ask(host, [...npm, 'root', '--global'])).trim();
    const key = JSON.stringify([npm, host.env]);
    const modules = cwd ? join(cwd, 'node_modules') : await host.cached(key, [], root);
    const installed = (one: string): Manifest | undefined => manifestIn(host, join(modules, one));

    const [, bare = name, pinned = version] = /^(@?[^@]+)@(.+)/.exec(name ?? '') ?? [];
    const named = bare ? [bare] : [];
    if (state === 'absent') {
      if (named.some(installed)) yield* run([...npm, 'uninstall', ...options, ...named], { cwd, env });
      return;
    }
    const project = (cwd && !bare && manifestIn(host, cwd)) || {};
    const needed = bare
      ? named
      : Object.keys({ ...project.dependencies, ...(!args.production && project.devDependencies) });
    const exact = pinned !== undefined && /^\d+\.\d+\.\d+[\w.+-]*$/.test(pinned);
    const missing = needed.some((one) => !installed(one) || (exact && installed(one)?.version !== pinned));
    if (cwd && !host.exists(cwd)) yield* ensureDirectory(host, cwd, { diff: false });
    const install = [...npm, 'install', ...options, ...(name ? [version ? `${name}@${version}` : name] : [])];
    if (args.ci) yield* run([...npm, 'ci', ...options], { cwd, env });
    else if (missing) yield* run(install, { cwd, env });
    else if (bare && pinned && !exact) {
      // Only npm knows what a range or a tag stands for.
      const before = installed(bare)?.version;
      const done = yield* run(install, { cwd, env });
      return { changed: !done || installed(bare)?.version !== before };
    } else if (state === 'latest' && !pinned) {
      const { rc, stdout, stderr } = await host.query({
        argv: [...npm, 'outdated', '--parseable', ...options, ...named],
        cwd,
        env,
      });
      if (rc !== 0 && !stdout.trim()) fail(`npm outdated failed: ${stderr}`);
      // Each row is `folder:wanted:current:latest`, and `update` goes no further than what is wanted.
      const behind = stdout
        .split('\n')
        .map((row) => row.split(':'))
        .some(([, wanted, current]) => wanted !== current);
      if (behind) yield* run([...npm, 'update', ...options, ...named], { cwd, env });
    }
    return {};
  },
});
