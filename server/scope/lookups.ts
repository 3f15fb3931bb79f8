import { FILE_SYNTAX, HEADER_KEYS, type Syntax } from '#shared/jinja/syntax.ts';
import type { Expression } from '#shared/jinja/tree.ts';
import { LOOKUPS } from '#shared/lookups/lookups.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { compileRegex } from '#shared/python/regex.ts';
import { undeclaredInput, unlistedPipe, unmadePassword } from '#shared/scope/refusals.ts';
import type { Position } from '#shared/source/position.ts';
import type { Dict } from '#shared/values/value.ts';
import { needFiles } from './files.ts';
import { followName, followTemplateFile, namesAt } from './follow.ts';
import { followDynamicName, followListedNames } from './hostvars.ts';
import type { PasswordNeed } from './needs.ts';
import { asTexts, forEachItem, type Locals, Possibilities, type Subject, settle, withAll } from './possible.ts';
import { ask, need, type Site, tell, warnOf } from './site.ts';
import { attempt, isKnown, UNKNOWN, Unsettled } from './unknown.ts';
import type { View } from './view.ts';

type Options = ReadonlyMap<string, Expression>;

/** The delimiters that a task or lookup gives a template. */
export function syntaxOf(option: (name: string) => string | undefined): Syntax {
  const given = [...HEADER_KEYS]
    .filter(([name]) => name.endsWith('_string') && option(name))
    .map(([name, field]) => [field, option(name)]);
  return given.length > 0 ? { ...FILE_SYNTAX, ...Object.fromEntries(given) } : FILE_SYNTAX;
}

/** Runs the lookup only as far as the file that it asks for. Nothing stands for one whose path is not settled. */
function passwordsOf(
  view: View,
  terms: Subject,
  options: Options,
  locals: Locals,
): (Omit<PasswordNeed, 'at'> | undefined)[] {
  const given: Dict = new Map([...options].map(([name, node]) => [name, settle(view, node, locals) ?? UNKNOWN]));
  const written = asTexts(terms(new Possibilities(view))).filter((term) => !term.startsWith('/dev/null'));
  return written.map((term) => {
    let found: Omit<PasswordNeed, 'at'> | undefined;
    const passwordFile = (path: string, update: PasswordNeed['update']): never => {
      found = { kind: 'password', path, update };
      throw new Unsettled();
    };
    const templar = view.templarWith({ ...view.site.cohort.survey.outside, passwordFile });
    if (isKnown(term) && ![...given.values()].includes(UNKNOWN))
      attempt(() => templar.lookup('password', [term], given, true));
    return found;
  });
}

function followTerm(site: Site, name: string, term: string, options: Options, at: Position | undefined): void {
  const { settings, snapshot } = site.cohort.survey.revision;
  const constant = (key: string): string | undefined => {
    const node = options.get(key);
    return node?.kind === 'constant' ? String(node.value) : undefined;
  };
  if (name === 'file' || name === 'unvault') needFiles(site, 'files', term, at);
  else if (name === 'filetree') needFiles(site, 'files', term, at, { vault: 'header', folders: true });
  else if (name === 'template') {
    // Variables that the template reads see its `template_vars` too.
    const given = options.get('template_vars');
    const names =
      given?.kind === 'dict' ? given.entries.map(([key]) => (key.kind === 'constant' ? String(key.value) : '')) : [];
    followTemplateFile({ ...site, unknown: new Set([...site.unknown, ...names]) }, term, at, {
      syntax: syntaxOf(constant),
      hasOwnVariables: given !== undefined,
    });
  } else if (name === 'ini' || name === 'csvfile') {
    if (!options.has('file'))
      needFiles(site, 'files', /\bfile=(\S+)/.exec(term)?.[1] ?? `ansible.${name.slice(0, 3)}`, at);
  } else if (name === 'env') {
    const variable = term.split(' ')[0] as string;
    if (Object.hasOwn(snapshot.env, variable)) need(site, { kind: 'input', source: 'env', name: variable, at });
    else warnOf(site, undeclaredInput('env', isKnown(variable) ? variable : 'NAME'), at);
  } else if (name === 'pipe' || name === 'lines') {
    const command = term.replaceAll(UNKNOWN, '*');
    if (!settings.pipes.some((listed) => listed === command || fnmatch(command, listed)))
      warnOf(site, unlistedPipe(site.secrets.length > 0 ? undefined : command), at);
  } else if (name === 'varnames')
    followListedNames(site, (each) => isKnown(term) && attempt(() => compileRegex(term).test(each)) === true, at);
  else if (name === 'merge_variables') {
    for (const each of namesAt(site)) if (attempt(() => compileRegex(term).test(each))) followName(site, each, [], at);
  }
}

const READING = [
  'file',
  'unvault',
  'filetree',
  'template',
  'ini',
  'csvfile',
  'env',
  'pipe',
  'lines',
  'varnames',
  'merge_variables',
];

/** Follows a lookup, called from Jinja or as a `with_` loop. */
export function followLookup(
  site: Site,
  name: string,
  terms: Subject,
  options: Options,
  locals: Locals,
  at: Position | undefined,
): void {
  const whole = { ...site, members: undefined };
  const file = options.get('file');
  if (name !== UNKNOWN && !Object.keys(LOOKUPS).some((known) => known === name || known.endsWith(`.${name}`))) {
    tell(site, { level: 'warning', message: `the lookup '${name}' is not supported`, at });
  } else if (name === 'vars') followDynamicName(whole, terms, at);
  else if (name === 'url')
    tell(site, { level: 'note', message: "each host makes this lookup('url') for itself, at every run", at });
  else if (name === 'password') {
    const question = (view: View): ReturnType<typeof passwordsOf> =>
      forEachItem(view, (each) => passwordsOf(each, terms, options, locals));
    ask(
      whole,
      question,
      (found) => JSON.stringify(found.map((each) => each?.path)),
      (found, branch) => {
        for (const each of found) each ? need(branch, { ...each, at }) : warnOf(branch, unmadePassword(), at);
      },
    );
  } else if (READING.includes(name))
    withAll(whole, terms, (texts, here) => texts.map((term) => followTerm(here, name, term, options, at)));
  if (file && (name === 'ini' || name === 'csvfile')) {
    withAll(
      whole,
      (possible) => possible.ofNode(file, locals),
      (texts, here) => texts.map((text) => needFiles(here, 'files', text, at)),
    );
  }
}
