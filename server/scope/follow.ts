import { dirname } from 'node:path';
import { parseExpression, parseTemplate } from '#shared/jinja/parse.ts';
import { FILE_SYNTAX, type Syntax } from '#shared/jinja/syntax.ts';
import type { Written } from '#shared/playbook/keywords.ts';
import { CONNECTION_SECRET, connectionSecret } from '#shared/scope/refusals.ts';
import type { Position } from '#shared/source/position.ts';
import { isDict, type Raw, Secret, sourceOf, Template, Withheld } from '#shared/values/value.ts';
import { searchPathOf } from '#shared/variables/magic.ts';
import { guessingPath, needFiles } from './files.ts';
import type { Path } from './needs.ts';
import { type Locals, withTexts } from './possible.ts';
import { Scan } from './scan.ts';
import { ask, guarded, guessing, isNew, need, type Site, warnOf } from './site.ts';
import { isInert } from './survey.ts';
import { attempt, isKnown } from './unknown.ts';
import { View } from './view.ts';

const MAX_PATH = 6;

/** Follows all that evaluating a value may read. With a path, only that part of it is read. `name` is its variable. */
export function follow(
  site: Site,
  raw: Raw,
  at: Position | undefined,
  path: Path = [],
  name = 'an inline value',
): void {
  const [key, ...rest] = path;
  if (raw instanceof Secret) {
    need(site, { kind: 'secret', secret: raw, name, path, at });
    // A host cannot do without a vault that it may need, so one that does not open is a fault of the whole publish.
    guarded({ ...site, certain: true }, () => follow(site, raw.open(), at, path, name));
  } else if (raw instanceof Template) {
    // A variable is evaluated only if the host comes to read it.
    guarded({ ...site, certain: false }, () =>
      new Scan(site, parseTemplate(raw.source, raw.at), raw.at ?? at).template(path),
    );
  } else if (raw instanceof Withheld) warnOf(site, raw, at);
  else if (isDict(raw) && key !== undefined && raw.has(key)) follow(site, raw.get(key) ?? null, at, rest, name);
  else if (isDict(raw) && key !== undefined && !DICT_METHODS.has(String(key))) return;
  else if (isDict(raw) || Array.isArray(raw)) for (const member of raw.values()) follow(site, member, at, [], name);
}

export const DICT_METHODS: ReadonlySet<string> = new Set([
  'items',
  'keys',
  'values',
  'get',
  'copy',
  'pop',
  'update',
  'setdefault',
]);

/** The variables that any host of the cohort may have here, leaving out those of one host that lead nowhere. */
export function namesAt(site: Site): string[] {
  const { survey, possibleLayers } = site.cohort;
  const possible = possibleLayers.flatMap(({ values }) => [...values.keys()].map(String));
  return [...new Set([...new View(site, site.host).ladder.names(), ...possible, ...survey.lively])];
}

/** Whether no host of the cohort has anything to follow in a variable. */
export function isInertName(site: Site, name: string): boolean {
  const view = new View(site, site.host);
  const all = [...view.definitions(name), ...view.ladder.definitions(name).map(({ raw }) => raw)];
  return !site.cohort.survey.lively.has(name) && all.every(isInert);
}

export function followName(site: Site, name: string, keys: Path, at: Position | undefined): void {
  // A variable that is defined by a member of itself would lengthen its path for ever.
  const path = keys.slice(0, MAX_PATH);
  if (!isNew(site, JSON.stringify([name, path.map(String), site.members]))) return;
  if (CONNECTION_SECRET.test(name)) warnOf(site, connectionSecret(name), at);
  if (CONNECTION_SECRET.test(name) || isInertName(site, name)) return;
  const { survey, guesses } = site.cohort;
  const question = (view: View): Raw[] => view.definitions(name).filter((raw) => !isInert(raw));
  ask(
    site,
    question,
    (definitions) => definitions.map((raw) => survey.idOf(raw as object)).join(),
    (definitions, branch) => {
      for (const raw of definitions) follow(guessing(branch, guesses.get(raw)), raw, at, path, name);
    },
  );
}

/** A bare expression, as `when` takes. */
export function followCondition(site: Site, { raw, at }: Written): void {
  if (typeof raw !== 'string') follow(site, raw, at);
  // `when: "{{ check }}"` evaluates the text that `check` holds.
  if (raw instanceof Template && /^\s*\{\{.*\}\}\s*$/s.test(raw.source)) {
    withTexts(
      site,
      raw,
      (text, here) => isKnown(text) && attempt(() => parseExpression(text)) && followCondition(here, { raw: text, at }),
    );
  }
  // What is written around `{{ }}` in a condition is an expression too.
  const source = sourceOf(raw)?.replace(/\{\{.*?\}\}/gs, 'none');
  if (!source?.trim() || !isNew(site, `if ${source}`)) return;
  guarded({ ...site, certain: false }, () => new Scan(site, parseExpression(source, at), at).condition());
}

export interface TemplateUse {
  readonly syntax?: Syntax | undefined;
  /** Of the template that includes it. */
  readonly locals?: Locals;
  readonly beside?: string;
  /** It is given variables, or sees changed ones, that the server does not follow. */
  readonly hasOwnVariables?: boolean;
}

/** Sends the templates that a name may come to, and follows what they read. */
export function followTemplateFile(
  outer: Site,
  name: string,
  at: Position | undefined,
  { syntax = FILE_SYNTAX, locals, beside, hasOwnVariables = false }: TemplateUse,
): void {
  const site = guessingPath(outer, name, at);
  const { project } = site.cohort.survey.revision;
  const searchPath = [...searchPathOf(site.level), ...(beside ? [beside] : [])];
  for (const file of needFiles(site, 'templates', name, at, { searchPath })) {
    if (!isNew(site, `template ${file} ${hasOwnVariables} ${[...(locals?.keys() ?? [])].sort()}`)) continue;
    const start = { file, line: 1, column: 1 };
    const scan = (): void =>
      new Scan(site, parseTemplate(project.readText(file), start, syntax), start, {
        syntax,
        hasOwnVariables,
        beside: beside ?? dirname(file),
      }).template([], locals);
    // A guess may fit a file that is no template.
    if (isKnown(name)) guarded(site, scan);
    else attempt(scan);
  }
}
