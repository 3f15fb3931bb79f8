import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder } from '#shared/folders.ts';
import { DEB_FOLDER, INSTALL_FOLDER, LAUNCH_SCRIPT, PACKAGE_FOLDER, programFiles } from '#shared/installation.ts';
import { VERSION } from '#shared/program.ts';
import { TowlineError } from '#shared/source/error.ts';
import { storedRunning } from './closing.ts';
import { agentFolder, isSystemAgent, runtimeFolder } from './folder.ts';
import { enrolledIdentity } from './identity.ts';
import { acquireRunLock } from './lock.ts';
import { isRelease, pointAt, pruneReleases, RELEASES } from './releases.ts';
import { namesIn } from './state.ts';

const SERVICE = 'towline-agent.service';
const TIMER = 'towline-agent.timer';
const UNITS = [SERVICE, TIMER, 'towline-agent-once.service'];
const UNIT_FOLDER = '/etc/systemd/system';
const COMMAND = '/usr/local/bin/towline';
const COMMAND_TARGET = join(INSTALL_FOLDER, 'current/bin/towline');

function systemctl(args: readonly string[], mayFail = false): void {
  const { status, stderr, error } = spawnSync('systemctl', ['--quiet', ...args], { encoding: 'utf8' });
  if (status === 0 || mayFail) return;
  throw new TowlineError(`'systemctl ${args.join(' ')}' failed: ${error?.message ?? stderr.trim()}`);
}

function requireSystem(): void {
  if (process.getuid?.() !== 0 || !isSystemAgent())
    throw new TowlineError('This needs root, and the default state folder');
  if (existsSync('/run/systemd/system')) return;
  throw new TowlineError('This host does not run systemd', {
    hint: "Have its own init system run 'towline agent start'.",
  });
}

/** Root must not run at every boot what lies in a checkout, or in a folder of npm's that a user may own. */
function copySelf(): string {
  mkdirSync(RELEASES, { recursive: true });
  const folder = mkdtempSync(join(RELEASES, `${VERSION}-`));
  const place = (path: string, mode: number, make: (target: string) => void): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    make(join(folder, path));
    chmodSync(join(folder, path), mode);
  };
  for (const path of programFiles()) place(path, 0o644, (target) => copyFileSync(join(PACKAGE_FOLDER, path), target));
  place('node', 0o755, (target) => copyFileSync(process.execPath, target));
  place('bin/towline', 0o755, (target) => writeFileSync(target, LAUNCH_SCRIPT));
  chmodSync(folder, 0o755);
  if (spawnSync(join(folder, 'bin/towline'), ['--version']).status !== 0) {
    // This Node finds its libraries by its own place, as conda's does.
    rmSync(join(folder, 'node'));
    symlinkSync(process.execPath, join(folder, 'node'));
  }
  return folder;
}

/** Brings the installed units up to this release's. Local changes belong in drop-ins, which are left alone. */
export function refreshUnits(): void {
  const stale = UNITS.map((name) => ({
    path: join(UNIT_FOLDER, name),
    text: readFileSync(join(PACKAGE_FOLDER, 'systemd', name), 'utf8'),
  })).filter(({ path, text }) => !existsSync(path) || readFileSync(path, 'utf8') !== text);
  for (const { path, text } of stale) writeFileSync(path, text, { mode: 0o644, flush: true });
  if (stale.length > 0) systemctl(['daemon-reload']);
}

/** Sets up the resident agent, or the timer, in place of the other. Gives the unit's name. */
export function install(timer: boolean, onStep: (step: string) => void): string {
  requireSystem();
  enrolledIdentity();
  process.umask(0o022);
  if (PACKAGE_FOLDER !== DEB_FOLDER) {
    onStep(`Putting the program in ${INSTALL_FOLDER}`);
    const release = isRelease() ? PACKAGE_FOLDER : copySelf();
    spawnSync('sync', ['--file-system', release]);
    pointAt('current', release);
    rmSync(join(INSTALL_FOLDER, 'trial'), { force: true });
    const taken = [COMMAND, '/usr/bin/towline'].some((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (!taken) symlinkSync(COMMAND_TARGET, COMMAND);
    refreshUnits();
  }
  const [wanted, other] = timer ? [TIMER, SERVICE] : [SERVICE, TIMER];
  onStep(`Starting ${wanted}`);
  systemctl(['disable', '--now', other]);
  systemctl(['enable', wanted]);
  systemctl(['restart', wanted]);
  // A run of the release before may still be going.
  if (!storedRunning.read()) pruneReleases();
  return wanted;
}

/** Takes the agent off the host, with its credential and the secrets that it holds. What playbooks made stays. */
export async function uninstall(): Promise<void> {
  requireSystem();
  for (const unit of UNITS) systemctl(['disable', '--now', unit], true);
  const release = await acquireRunLock();
  const ours =
    lstatSync(COMMAND, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(COMMAND) === COMMAND_TARGET;
  const paths = [
    ...UNITS.map((unit) => join(UNIT_FOLDER, unit)),
    ...(ours ? [COMMAND] : []),
    INSTALL_FOLDER,
    agentFolder(),
  ];
  for (const path of paths) rmSync(path, { recursive: true, force: true });
  release();
  systemctl(['daemon-reload']);
  systemctl(['reset-failed', ...UNITS], true);
  if (existsSync(dirname(agentFolder())) && namesIn(dirname(agentFolder())).length === 0)
    rmdirSync(dirname(agentFolder()));
  // The launcher writes its code cache at exit, so these go after that.
  process.once('exit', () => {
    for (const path of [runtimeFolder(), cacheFolder()]) rmSync(path, { recursive: true, force: true });
  });
}
