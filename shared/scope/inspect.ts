import type { ProjectFiles } from '../project/files.ts';
import type { PathFacts } from '../templating/setting.ts';

/** What the path tests see of a published project, in which links have been followed. */
export function inspectProject(files: ProjectFiles, path: string): PathFacts | undefined {
  const kind = files.kind(path);
  return kind && { kind, isLink: false, isMount: false, realPath: path, identity: path };
}
