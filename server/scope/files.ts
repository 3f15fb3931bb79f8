import { dirname, extname } from 'node:path';
import { placesToSearch } from '#shared/lookups/search.ts';
import { isInside, portableInput, portablePath } from '#shared/scope/paths.ts';
import { undeclaredInput, unsentFile } from '#shared/scope/refusals.ts';
import type { Position } from '#shared/source/position.ts';
import { searchPathOf } from '#shared/variables/magic.ts';
import type { FileNeed } from './needs.ts';
import { need, type Site, tell, warnOf } from './site.ts';
import type { Survey } from './survey.ts';
import { fits, isKnown, UNKNOWN } from './unknown.ts';

type Folder = 'files' | 'templates' | 'tasks' | 'handlers' | 'vars';

/** The files that an absolute path with unknown parts may be, or be a folder of. */
function filesFitting(survey: Survey, pattern: string): string[] {
  const start = pattern.slice(0, pattern.indexOf(UNKNOWN));
  const folder = start.endsWith('/') ? start.slice(0, -1) : dirname(start);
  // These hold what belongs to other plays and hosts, so only a name that starts in a known way reaches into them.
  const shared = [...survey.folders, ...survey.libraries].some((each) => isInside(folder, each));
  if (!isInside(survey.root, folder) || (shared && start.endsWith('/'))) return [];
  const forms = [pattern, pattern.replaceAll(`/${UNKNOWN}/`, '/'), `${pattern}/${UNKNOWN}`];
  const candidates = survey.files.filesUnder(folder).filter((path) => !shared || dirname(path) === folder);
  return candidates.filter((path) => forms.some((form) => fits(path, form)));
}

/** The unencrypted files of the task's own folders that a name with unknown parts may come to. */
export function guessFiles(
  site: Site,
  folder: Folder,
  name: string,
  at: Position | undefined,
  searchPath = searchPathOf(site.level),
): string[] {
  const { survey } = site.cohort;
  const beside = folder === 'tasks' || folder === 'handlers' ? dirname(site.level.at?.file ?? '') : undefined;
  const tooWide = (place: string): boolean =>
    searchPath.some((base) => base !== beside && place.startsWith(`${base}/${UNKNOWN}`));
  const places = placesToSearch(searchPath, folder, name).filter((place) => !tooWide(place) && !isKnown(place));
  const found = [...new Set(places.flatMap((place) => filesFitting(survey, place)))];
  const closed = found.filter((path) => survey.isEncrypted(path));
  if (closed[0] && !site.cohort.grants.some(({ files }) => files.length > 0)) {
    const { hint } = unsentFile(survey.nameOf(closed[0]));
    const more = closed.length > 1 ? ` and ${closed.length - 1} more` : '';
    const message = `only the host knows this path, so it gets no encrypted file that may fit: ${survey.nameOf(closed[0])}${more}`;
    tell(site, { level: 'warning', message, at, hint });
  }
  return found.filter((path) => !closed.includes(path));
}

export function isYaml(path: string): boolean {
  return ['', '.yml', '.yaml', '.json'].includes(extname(path));
}

function needInput(site: Site, path: string, at: Position | undefined): void {
  const { root, revision } = site.cohort.survey;
  const wanted = portablePath(path, root);
  const name = Object.keys(revision.snapshot.outsideFiles).find((declared) => portableInput(declared, root) === wanted);
  if (name !== undefined) need(site, { kind: 'input', source: 'files', name, at });
  else if (!site.cohort.changes.staged.some((folder) => fits(path, folder) || fits(path, `${folder}/${UNKNOWN}`))) {
    warnOf(site, undeclaredInput('files', wanted), at);
  }
}

/** The file or folder that a name comes to, where Ansible would find it. One outside the project is noted as an input. */
export function findNamed(
  site: Site,
  folder: Folder,
  name: string,
  at: Position | undefined,
  searchPath = searchPathOf(site.level),
): string | undefined {
  const { root, revision } = site.cohort.survey;
  const places = placesToSearch(searchPath, folder, name);
  const found = places.find((path) => isInside(root, path) && revision.project.files.kind(path));
  if (!found && places.length === 1 && !isInside(root, places[0] as string)) needInput(site, places[0] as string, at);
  return found;
}

/** Notes the files that a name may come to, and gives them. An encrypted one is sent only if the name is known. */
export function needFiles(
  site: Site,
  folder: Folder,
  name: string,
  at: Position | undefined,
  { vault = 'content', searchPath }: { vault?: FileNeed['vault']; searchPath?: string[] } = {},
): string[] {
  const { survey } = site.cohort;
  const found = isKnown(name) ? findNamed(site, folder, name, at, searchPath) : undefined;
  const named = found && survey.mayName(found) ? [found] : survey.files.filesUnder(found ?? '');
  const paths = isKnown(name) ? named : guessFiles(site, folder, name, at, searchPath);
  if (found && survey.revision.entries.has(found) && paths.length === 0) {
    if (vault === 'header') need(site, { kind: 'file', path: found, vault, at });
    else
      tell(site, {
        level: 'warning',
        message: `${survey.nameOf(found)} is never sent to hosts, so this cannot read it`,
        at,
      });
  }
  for (const path of paths) need(site, { kind: 'file', path, vault, at });
  return paths;
}

/** Notes the files that the loader has just read. The host's loader will read the same. */
export function needLoaded(site: Site, at: Position | undefined): void {
  const { read } = site.cohort;
  for (const [path, variables] of read)
    need(site, { kind: 'file', path, vault: variables ? 'variables' : 'content', at });
  read.clear();
}
