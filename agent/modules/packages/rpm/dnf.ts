import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail, type Result } from '../../../module/module.ts';
import { program } from '../../../module/run.ts';
import { download } from '../../network/download.ts';
import { installedRpms, isNamedBy, nevra, rpmsInFile } from './database.ts';
import { commaSeparated, type DnfArgs, dnfParams } from './dnf-params.ts';
import { Dnf } from './transaction.ts';

/** One of the task's names. */
interface Wanted {
  /** What dnf is given. */
  readonly word: string;
  /** What it names. For a package file, the package in it. */
  readonly spec: string;
}

async function resolve(host: Host, name: string, args: DnfArgs): Promise<Wanted> {
  if (!name.includes('://') && !name.endsWith('.rpm')) return { word: name, spec: name };
  // dnf knows a package file by its suffix alone.
  const fetching = { validateCerts: args.validate_certs, suffix: '.rpm' };
  const word = name.includes('://') ? await download(host, name, fetching) : name;
  return { word, spec: (await rpmsInFile(host, word)).map(nevra).join() };
}

/** Groups are never known to be installed: dnf decides. */
async function isInstalled(host: Host, dnf: Dnf, { word, spec }: Wanted, { installroot }: DnfArgs): Promise<boolean> {
  if (spec.startsWith('@')) return false;
  if ((await installedRpms(host, installroot)).some((rpm) => isNamedBy(rpm, spec))) return true;
  if (word !== spec) return false;
  if (/[<>=]/.test(spec)) return (await dnf.ask('repoquery', '--installed', `--whatprovides=${spec}`)).trim() !== '';
  const argv = [program(host, 'rpm'), '--root', installroot, '--query', '--whatprovides', '--', spec];
  return (await host.query({ argv })).rc === 0;
}

/** Gives nothing if there was nothing to do. */
async function* carryOut(
  dnf: Dnf,
  command: readonly string[],
  wanted: readonly Wanted[],
  args: DnfArgs,
): Changes<string[] | undefined> {
  const words = [...command, ...wanted.map(({ word }) => word)];
  const steps = await dnf.plan(words);
  if (!steps) return undefined;
  // dnf steps down to an older version that is named, where Ansible takes the newer one as good enough.
  const older = args.allow_downgrade ? [] : steps.filter(({ action }) => action === 'Downgrading');
  const kept = wanted.filter(
    ({ spec }) => !older.some(({ name }) => spec.startsWith(name) && /^(-\d|\s)/.test(spec.slice(name.length))),
  );
  if (kept.length === wanted.length) return yield* dnf.transact(words, steps);
  return kept.length > 0 ? yield* carryOut(dnf, command, kept, args) : undefined;
}

async function listing(dnf: Dnf, what: string): Promise<Result[]> {
  if (what === 'repos' || what === 'repositories') {
    const rows = (await dnf.ask('repolist')).split('\n').slice(1).filter(Boolean);
    return rows.map((row) => ({ repoid: row.split(' ')[0], state: 'enabled' }));
  }
  const whole = new Map([
    ['installed', ['--installed']],
    ['available', ['--available']],
    ['updates', ['--upgrades']],
    ['upgrades', ['--upgrades']],
  ]).get(what);
  const found: Result[] = [];
  for (const words of whole
    ? [whole]
    : [
        ['--installed', what],
        ['--available', what],
      ]) {
    const output = await dnf.ask(
      'repoquery',
      '--queryformat=%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\\n',
      ...words,
    );
    for (const row of output.split('\n').filter(Boolean)) {
      const [name, epoch, version, release, arch, repo] = row.split(' ');
      const full = `${epoch}:${name}-${version}-${release}.${arch}`;
      const yumstate = words[0] === '--installed' ? 'installed' : 'available';
      found.push({ name, arch, epoch, release, version, repo, envra: full, nevra: full, yumstate });
    }
  }
  return found;
}

/** Each of dnf's commands that the task needs, with the names for it. */
async function commandsFor(host: Host, dnf: Dnf, args: DnfArgs): Promise<[string[], Wanted[]][]> {
  const state = args.state ?? (args.autoremove ? 'absent' : 'present');
  const names = commaSeparated(args.name);
  const option = names.find((name) => name.startsWith('-'));
  if (option) fail(`'${option}' is not the name of a package`);
  const loose = flags({ '--allowerasing': args.allowerasing });
  const only = flags({ '--security': args.security, '--bugfix': args.bugfix });
  const upgrade = [only.length > 0 ? 'upgrade-minimal' : 'upgrade', ...only, ...loose];
  if (state === 'latest' && names.join() === '*') return [[upgrade, []]];

  const [present, missing]: [Wanted[], Wanted[]] = [[], []];
  for (const name of names) {
    const wanted = await resolve(host, name, args);
    ((await isInstalled(host, dnf, wanted, args)) ? present : missing).push(wanted);
  }
  const groups = missing.filter(({ spec }) => spec.startsWith('@'));
  const unlessEmpty = (command: string[], wanted: Wanted[]): [string[], Wanted[]][] =>
    wanted.length > 0 ? [[command, wanted]] : [];
  if (state === 'absent' || state === 'removed') {
    const removal = unlessEmpty(
      ['remove'],
      [...present, ...groups].map(({ spec }) => ({ word: spec, spec })),
    );
    return args.autoremove ? [...removal, [['autoremove'], []]] : removal;
  }
  const install = unlessEmpty(['install', ...loose], state === 'latest' && args.update_only ? [] : missing);
  return state === 'latest' ? [...install, ...unlessEmpty(upgrade, [...present, ...groups])] : install;
}

export default defineModule({
  name: 'ansible.builtin.dnf',
  summary: 'Install, upgrade and remove RPM packages. Also named `yum` and `dnf5`.',
  params: dnfParams,
  rules: {
    exclusive: [
      ['name', 'list'],
      ['best', 'nobest'],
    ],
  },

  async *converge(args, host) {
    const dnf = new Dnf(host, args);
    if (args.update_cache) yield* dnf.run(['makecache', '--refresh'], true);
    if (args.list) return { msg: '', results: await listing(dnf, args.list) };
    if (args.update_cache && args.name.length === 0) return { msg: 'Cache updated', rc: 0, results: [] };
    const outcomes: string[][] = [];
    for (const [command, wanted] of await commandsFor(host, dnf, args)) {
      const results = yield* carryOut(dnf, command, wanted, args);
      if (results) outcomes.push(results);
    }
    return { msg: outcomes.length > 0 ? '' : 'Nothing to do', rc: 0, results: outcomes.flat() };
  },
});
