import { basename, dirname, extname, parse } from 'node:path';
import { placesToSearch } from '#shared/lookups/search.ts';
import { isInside, portableInput, portablePath } from '#shared/scope/paths.ts';
import { undeclaredInput, unsentFile } from '#shared/scope/refusals.ts';
import type { Position } from '#shared/source/position.ts';
import { searchPathOf } from '#shared/variables/magic.ts';
import type { FileNeed } from './needs.ts';
import { guessing, need, type Site, tell, warnOf } from './site.ts';
import type { Survey } from './survey.ts';
import { fits, isKnown, UNKNOWN } from './unknown.ts';

type Folder = 'files' | 'templates' | 'tasks' | 'handlers' | 'vars';

const OWN_FOLDER = /(^|\/)(files|templates|tasks|handlers|vars)(\/|$)/;

function folderOf(pattern: string): string {
  return dirname(pattern.slice(0, pattern.indexOf(UNKNOWN) + 1));
}

/** Whether a file is one that an absolute path with unknown parts may be, or be a folder of. */
function mayBe(path: string, pattern: string): boolean {
  return [pattern, pattern.replaceAll(`/${UNKNOWN}/`, '/'), `${pattern}/${UNKNOWN}`].some((form) => fits(path, form));
}

function filesFitting(survey: Survey, pattern: string): string[] {
  const folder = folderOf(pattern);
  // These hold what belongs to other plays and hosts, so only a name that starts in a known way reaches into them.
  const shared = [...survey.folders, ...survey.libraries].some((each) => isInside(folder, each));
  if (!isInside(survey.root, folder) || (shared && pattern.startsWith(`${folder}/${UNKNOWN}`))) return [];
  return survey.files
    .filesUnder(folder)
    .filter((path) => (!shared || dirname(path) === folder) && mayBe(path, pattern));
}

/** The task's role, the folder of its file unless playbooks lie there, and `files/` and the like outside any role. */
function isOwn({ cohort: { survey }, level }: Site, file: string): boolean {
  const bases = searchPathOf(level).filter((base) => !survey.folders.some((folder) => isInside(base, folder)));
  if (bases.some((base) => isInside(base, file))) return true;
  return !survey.libraries.some((each) => isInside(each, file)) && OWN_FOLDER.test(survey.nameOf(dirname(file)));
}

function warnOfGuess(site: Site, sent: readonly string[], withheld: readonly string[], at: Position | undefined): void {
  const { survey, grants } = site.cohort;
  if (withheld[0] && !grants.some(({ files }) => files.length > 0)) {
    const [name, more] = [survey.nameOf(withheld[0]), withheld.length > 1 ? ` and ${withheld.length - 1} more` : ''];
    const message = `only the host knows this path, so it gets no file that is encrypted or outside the task's own folders: ${name}${more}`;
    tell(site, { level: 'warning', message, at, hint: unsentFile(name).hint });
  }
  const personal = sent.find((path) =>
    [parse(path).name, basename(dirname(path))].some(
      (part) => survey.revision.inventory.has(part) && part !== site.level.role?.name,
    ),
  );
  if (!personal) return;
  const message = `only the host knows this path, so each host gets every file that fits, such as ${survey.nameOf(personal)}`;
  tell(site, { level: 'warning', message, at, hint: 'If each is for one host, name it with inventory_hostname.' });
}

/** The files that a name with unknown parts may come to: those that are granted, and the task's own that hold no vault. */
export function guessFiles(
  site: Site,
  folder: Folder,
  name: string,
  at: Position | undefined,
  searchPath = searchPathOf(site.level),
): string[] {
  const { survey, grants } = site.cohort;
  const beside = folder === 'tasks' || folder === 'handlers' ? dirname(site.level.at?.file ?? '') : undefined;
  const isLoaded = beside !== undefined || folder === 'vars';
  const tooWide = (place: string): boolean =>
    searchPath.some((base) => base !== beside && place.startsWith(`${base}/${UNKNOWN}`));
  const places = placesToSearch(searchPath, folder, name).filter((place) => !isKnown(place));
  const granted = survey.filesGranted(grants).filter((path) => places.some((place) => mayBe(path, place)));
  const found = new Set(places.flatMap((place) => (tooWide(place) ? [] : filesFitting(survey, place))));
  const [sent, withheld]: [string[], string[]] = [[], []];
  for (const path of isLoaded ? [...found].filter(isYaml) : found) {
    const isOpen =
      (dirname(path) === beside || isOwn(site, path)) &&
      !(isLoaded ? survey.holdsVault(path) : survey.isEncrypted(path));
    (isOpen ? sent : withheld).push(path);
  }
  warnOfGuess(site, sent, withheld, at);
  return [...new Set([...sent, ...granted])];
}

export function guessingPath(site: Site, name: string, at: Position | undefined): Site {
  return isKnown(name) ? site : guessing(site, { of: 'path', at });
}

function isYaml(path: string): boolean {
  return ['', '.yml', '.yaml', '.json'].includes(extname(path));
}

function needInput(site: Site, path: string, at: Position | undefined): void {
  const { root, revision } = site.cohort.survey;
  const wanted = portablePath(path, root);
  const name = revision.settings.inputs.files.find((declared) => portableInput(declared, root) === wanted);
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

interface Use {
  readonly vault?: FileNeed['vault'];
  readonly searchPath?: string[];
  /** It takes a folder too, and all that is in it. */
  readonly folders?: boolean;
}

/** Notes the files that a name may come to, and gives them. An encrypted one is sent only if the name is known. */
export function needFiles(
  site: Site,
  folder: Folder,
  name: string,
  at: Position | undefined,
  { vault = 'content', searchPath, folders = false }: Use = {},
): string[] {
  const { survey } = site.cohort;
  const found = isKnown(name) ? findNamed(site, folder, name, at, searchPath) : undefined;
  const named = found && survey.mayName(found) ? [found] : found && folders ? survey.files.filesUnder(found) : [];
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
  for (const path of paths) need(guessingPath(site, name, at), { kind: 'file', path, vault, at });
  return paths;
}

/** Notes the files that the loader has just read. The host's loader will read the same. */
export function needLoaded(site: Site, at: Position | undefined): void {
  const { read } = site.cohort;
  for (const [path, variables] of read)
    need(site, { kind: 'file', path, vault: variables ? 'variables' : 'tasks', at });
  read.clear();
}
