import { resolve } from 'node:path';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { inspectProject } from '#shared/scope/inspect.ts';
import { portablePath } from '#shared/scope/paths.ts';
import { undeclaredInput, unlistedPipe, unmadePassword } from '#shared/scope/refusals.ts';
import type { Outside } from '#shared/templating/setting.ts';
import { WithheldError } from '#shared/values/absence.ts';
import type { Content } from '#shared/wire/content.ts';
import { localOutside } from '../project/local-outside.ts';
import type { SentFiles } from './project.ts';

/** What a controller would find around it, as far as it was captured at publish. */
export function sentOutside({ run, secrets }: Content, root: string, files: SentFiles): Outside {
  return {
    ...localOutside,
    envIsSecret: true,
    env(name) {
      if (!Object.hasOwn(secrets.env, name)) throw new WithheldError(undeclaredInput('env', name));
      return secrets.env[name] ?? undefined;
    },
    pipe(command, folder) {
      if (run.rules.pipes.some((listed) => listed === command || fnmatch(command, listed)))
        return localOutside.pipe(command, folder);
      throw new WithheldError(unlistedPipe());
    },
    passwordFile(path) {
      const name = portablePath(path, root);
      if (!Object.hasOwn(secrets.passwords, name)) throw new WithheldError(unmadePassword());
      return secrets.passwords[name] as string;
    },
    inspect: (path) => inspectProject(files, resolve(root, path)),
  };
}
