import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { LAUNCHER } from '#shared/program.ts';

export const ROOT = join(import.meta.dirname, '../..');

/** Test files run side by side, so each has a run lock of its own. */
const TOWLINE_AGENT_DIR = join(tmpdir(), `towline-test-agents-${process.getuid()}`, String(process.pid));

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A folder with these files, deleted when the test ends. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'towline-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Runs the built command. */
export function towline(args, { cwd = ROOT, env = {}, input = '' } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, TOWLINE_AGENT_DIR, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [LAUNCHER, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}
