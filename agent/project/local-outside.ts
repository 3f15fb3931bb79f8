import { spawnSync } from 'node:child_process';
import { lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { replacePrivateFile } from '#shared/private-file.ts';
import { processCommand } from '#shared/program.ts';
import { toJson } from '#shared/python/json.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Outside, PathFacts } from '#shared/templating/setting.ts';
import { dict } from '#shared/values/plain.ts';
import { homeOf } from '../host/passwd.ts';
import { diskFiles } from './disk-files.ts';
import { MAX_OUTPUT, reasonOf } from './program-output.ts';

function inspect(path: string): PathFacts | undefined {
  try {
    const own = lstatSync(path);
    const isLink = own.isSymbolicLink();
    const target = diskFiles.kind(path) ? statSync(path) : undefined;
    const parent = own.isDirectory() ? statSync(`${path}/..`) : undefined;
    return {
      kind: !target ? 'broken link' : target.isDirectory() ? 'directory' : target.isFile() ? 'file' : 'other',
      isLink,
      isMount: parent !== undefined && (parent.dev !== own.dev || parent.ino === own.ino),
      realPath: target ? realpathSync.native(path) : resolve(path),
      identity: `${(target ?? own).dev}:${(target ?? own).ino}`,
    };
  } catch {
    // As in Python, a path that cannot be examined does not exist.
    return undefined;
  }
}

/** The world as `towline apply` sees it: this machine. */
export const localOutside: Outside = {
  env: (name) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined),

  pipe(command, folder) {
    const { status, stdout, error } = spawnSync('/bin/sh', ['-c', command], {
      cwd: folder,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
      maxBuffer: MAX_OUTPUT,
    });
    if (error) throw new TowlineError(`a lookup's command failed: ${reasonOf(error)}`);
    return { rc: status ?? -1, stdout };
  },

  url(url, options) {
    // Templates are synchronous, so the request is made by a child. Credentials go by its input, not its arguments.
    const [program, ...args] = processCommand('url-lookup');
    const input = toJson(dict({ ...options, url }));
    const child = spawnSync(program, args, { input, encoding: 'utf8', maxBuffer: MAX_OUTPUT });
    if (child.status !== 0) throw new TowlineError(child.error ? reasonOf(child.error) : child.stderr.trim());
    return child.stdout;
  },

  passwordFile(path, update) {
    const stored = diskFiles.kind(path) ? readFileSync(path, 'utf8') : undefined;
    const content = update(stored);
    if (content !== stored)
      replacePrivateFile(stored === undefined ? path : realpathSync(path), content, { flush: true });
    return content;
  },

  home: (user) => homeOf(user, process.env),

  inspect,
};
