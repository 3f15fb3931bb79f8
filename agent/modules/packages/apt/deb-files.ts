import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { fail, type Result } from '../../../module/module.ts';
import { ask, program } from '../../../module/run.ts';
import { download } from '../../network/download.ts';
import { recorded } from './database.ts';
import { type AptArgs, dpkgOptions, installOptions } from './params.ts';
import { field } from './stanzas.ts';
import { aptGet, outputOf, whenUnlocked } from './tools.ts';
import { compareVersions } from './version.ts';

interface DebFile {
  readonly file: string;
  readonly name: string;
  readonly control: string;
}

function relations({ control }: DebFile, ...names: string[]): string[] {
  const unfolded = control.replace(/\n[ \t]+/g, ' ');
  return names.flatMap((name) => field(unfolded, name)?.split(',') ?? []).map((relation) => relation.trim());
}

function isNeeded(host: Host, { name, control }: DebFile, args: AptArgs): boolean {
  const present = recorded(host, `${name}:${field(control, 'Architecture')}`);
  if (present?.state !== 'installed') return true;
  const order = compareVersions(field(control, 'Version') ?? '', present.version);
  if (order < 0 && !args.force && !args.allow_downgrade) fail('A later version is already installed');
  return order !== 0;
}

/** Installs package files with dpkg, after apt has brought what they depend on. */
export async function* installDebFiles(host: Host, deb: string, args: AptArgs): Changes<Result> {
  if (args.state !== 'present') fail('deb only supports state=present');
  const debs: DebFile[] = [];
  for (const file of deb.includes('://') ? [await download(host, deb)] : deb.split(',')) {
    const control = await ask(host, [program(host, 'dpkg-deb'), '--field', '--', file]);
    debs.push({ file, control, name: field(control, 'Package') ?? '' });
  }
  const needed = debs.filter((one) => isNeeded(host, one, args));
  if (needed.length === 0) return { stdout: '', stderr: '' };

  const amongThem = (relation: string): boolean =>
    relation.split('|').some((choice) => needed.some(({ name }) => name === choice.trim().split(/[ :(]/)[0]));
  const kinds = ['Pre-Depends', 'Depends', ...(args.install_recommends ? ['Recommends'] : [])];
  const dependencies = needed.flatMap((one) => relations(one, ...kinds)).filter((relation) => !amongThem(relation));
  const before =
    dependencies.length > 0
      ? yield* aptGet(
          host,
          [...installOptions(args), '-o', 'APT::Get::Satisfy-Automatic=true', 'satisfy', '--', ...dependencies],
          args,
        )
      : {};

  const options = [...dpkgOptions(args), ...flags({ '--force-all': args.force })];
  const argv = [program(host, 'dpkg'), ...options, '-i', '--', ...needed.map(({ file }) => file)];
  const done = yield* whenUnlocked(argv, args);
  const { stdout = '', stderr = '' } = done ? outputOf(argv, done) : {};
  return { stdout: `${before.stdout ?? ''}${stdout}`, stderr: `${before.stderr ?? ''}${stderr}` };
}
