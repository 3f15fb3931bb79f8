import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Project } from '#shared/project/project.ts';
import { inspectProject } from '#shared/scope/inspect.ts';
import { isInside } from '#shared/scope/paths.ts';
import type { Outside } from '#shared/templating/setting.ts';
import type { Revision } from './seam.ts';
import { Unsettled } from './unknown.ts';

function unsettled(): never {
  throw new Unsettled();
}

/** The server evaluates with the revision alone. It runs nothing, and reads nothing of its own machine. */
export function sealedOutside({ root, project, snapshot }: Revision): Outside {
  return {
    envIsSecret: true,
    env: (name) => (Object.hasOwn(snapshot.env, name) ? (snapshot.env[name] ?? undefined) : unsettled()),
    pipe: unsettled,
    url: unsettled,
    passwordFile: unsettled,
    home: (user) => (user === '' ? homedir() : unsettled()),
    inspect: (path) =>
      isInside(root, resolve(root, path)) ? inspectProject(project.files, resolve(root, path)) : unsettled(),
  };
}

/** A path that is not near the project may be an input, or be made by a task, so it is not missing. */
export function sealedProject({ root, project }: Revision): Project {
  const { files } = project;
  const near = (path: string): string => (isInside(dirname(root), resolve(path)) ? path : unsettled());
  return {
    ...project,
    files: { ...files, kind: (path) => files.kind(near(path)), list: (path) => files.list(near(path)) },
  };
}
