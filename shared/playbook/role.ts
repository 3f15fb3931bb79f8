import { join, resolve } from 'node:path';
import { variableFiles } from '../project/variable-files.ts';
import { ParseError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import { longJson } from '../text/long-json.ts';
import { isDict, isScalar, type Raw, type RawDict, sourceOf } from '../values/value.ts';
import { combine } from '../variables/combine.ts';
import type { Layer } from '../variables/layer.ts';
import { checkKeywords, checkVars, dictAt, expectBoolean, listAt, ROLE_KEYWORDS } from './keywords.ts';
import { checkNesting, type Loading, loadEntry, staticName } from './loading.ts';
import { type Level, playOf, type Role, type Step, type Task } from './model.ts';
import { findRole } from './role-search.ts';
import { handlerBlocks, readTasksFile } from './steps.ts';
import { implicitTask, withKeywords } from './task.ts';

type Part = 'tasks' | 'handlers' | 'defaults' | 'vars';
const PARTS: readonly Part[] = ['tasks', 'handlers', 'defaults', 'vars'];

interface Use {
  readonly name: string;
  readonly at: Position | undefined;
  readonly keywords: RawDict;
  readonly vars: RawDict;
  readonly params: RawDict;
  /** Set for include_role and import_role. */
  readonly included?: {
    readonly from: Partial<Record<Part, string>>;
    readonly allowDuplicates: boolean;
    readonly validate: boolean;
  };
}

function findYaml({ project }: Loading, stem: string, exactFirst = false): string | undefined {
  const endings = ['.yml', '.yaml', '.json'];
  return (exactFirst ? ['', ...endings] : [...endings, ''])
    .map((ending) => stem + ending)
    .find((path) => project.files.kind(path) === 'file');
}

function readMeta(loading: Loading, rolePath: string, name: string): RawDict {
  const file = findYaml(loading, join(rolePath, 'meta', name));
  const meta = (file && loading.project.readYaml(file)) ?? new Map();
  if (isDict(meta)) return meta;
  throw new ParseError("A role's metadata must be a dictionary", {
    at: { file: file ?? rolePath, line: 1, column: 1 },
  });
}

/** A secret is equal only to itself, so that nothing has to be decrypted to compare two uses of a role. */
const opaque = new WeakMap<object, number>();
let opaqueCount = 0;

/** Text that is equal for equal unevaluated data, whatever the order of keys. */
export function fingerprint(raw: Raw | undefined): string {
  if (Array.isArray(raw)) return `[${raw.map(fingerprint)}]`;
  if (isDict(raw)) return `{${[...raw].map(([key, value]) => `${fingerprint(key)}:${fingerprint(value)}`).sort()}}`;
  const text = sourceOf(raw);
  if (text !== undefined) return longJson(text);
  if (raw === undefined || isScalar(raw)) return String(raw);
  if (!opaque.has(raw)) opaque.set(raw, ++opaqueCount);
  return `#${opaque.get(raw)}`;
}

function validation(loading: Loading, role: Role, meta: RawDict, entryPoint: string): Task[] {
  const file = readMeta(loading, role.path, 'argument_specs');
  const spec = dictAt(dictAt(file.size > 0 ? file : meta, 'argument_specs'), entryPoint);
  if (spec.size === 0) return [];
  const summary = sourceOf(spec.get('short_description'));
  const context = { type: 'role', name: role.shortName, argument_spec_name: entryPoint, path: role.path };
  const args: RawDict = new Map<string, Raw>([
    ['argument_spec', dictAt(spec, 'options')],
    ['provided_arguments', role.params.values],
    ['validate_args_context', new Map(Object.entries(context))],
  ]);
  const name = `Validating arguments against arg spec '${entryPoint}'${summary ? ` - ${summary}` : ''}`;
  const keywords = Object.entries({ name, tags: 'always' });
  return [{ ...implicitTask(role, 'ansible.builtin.validate_argument_spec', args, keywords), at: positionOf(spec) }];
}

function loadRole(loading: Loading, use: Use, parent: Level): Role {
  const { name, path, ...location } = findRole(loading, use.name, parent, use.at);
  const from = use.included?.from ?? {};
  const stem = (part: Part): string => resolve(path, part, from[part] ?? 'main');
  const missing = (part: Part): never => {
    throw new ParseError(`Could not find specified file in role: ${part}/${from[part]}`, { at: use.at });
  };
  const variables = (part: 'defaults' | 'vars'): Layer[] => {
    const files = variableFiles(loading.project.files, join(path, part), from[part] ?? 'main', {
      bareLast: !from[part],
    });
    if (files.length === 0 && from[part]) missing(part);
    return files.map((file) => ({ name: `role ${part} (${name})`, values: loading.project.readVariables(file) }));
  };
  const stray = PARTS.find((part) => !stem(part).startsWith(`${path}/`));
  if (stray) throw new ParseError(`${stray}_from names a file outside the role`, { at: use.at });
  const meta = readMeta(loading, path, 'main');
  const chain = parent.role ? [...parent.role.chain, parent.role] : [];
  const { keywords, params, vars } = use;
  const given = [keywords.get('when'), keywords.get('tags'), params, vars, new Map(Object.entries(from))];
  const role: Role & { role: Role | undefined } = {
    kind: 'role',
    keywords: meta.has('collections') ? withKeywords(keywords, [['collections', meta.get('collections')]]) : keywords,
    parent,
    role: undefined,
    at: use.at,
    name,
    path,
    ...location,
    identity: `${path} ${use.included !== undefined} ${given.map(fingerprint)}`,
    allowDuplicates: use.included?.allowDuplicates ?? meta.get('allow_duplicates') === true,
    chain,
    included: use.included !== undefined,
    defaults: variables('defaults'),
    vars: variables('vars'),
    given: { name: `vars given to role ${name}`, values: vars },
    params: { name: `role params (${name})`, values: params },
    dependencies: [],
    steps: [],
    handlers: [],
  };
  role.role = role;
  checkNesting(role);
  role.dependencies.push(...readRoleList(loading, listAt(meta, 'dependencies'), role));
  const steps = (part: 'tasks' | 'handlers'): Step[] => {
    const file = findYaml(loading, stem(part), from[part] !== undefined);
    if (!file) return from[part] ? missing(part) : [];
    return readTasksFile(loading, file, role, part === 'handlers');
  };
  const checks = use.included?.validate === false ? [] : validation(loading, role, meta, from.tasks ?? 'main');
  return Object.assign(role, { steps: [...checks, ...steps('tasks')], handlers: steps('handlers') });
}

/** The entries of a play's `roles` or a role's `dependencies`. */
export function readRoleList(loading: Loading, entries: Raw[], parent: Level): Role[] {
  const read = (given: Raw, at: Position | undefined): Role => {
    const entry: RawDict = isDict(given) ? given : new Map([['role', given]]);
    checkVars(entry);
    // A dependency may be written as a Galaxy requirement, with only a `src`.
    const written = entry.get('role') ?? entry.get('name') ?? entry.get('src');
    const name = staticName(loading, written, parent, at).replace(
      /^(?:\w+\+)?(?:\w+:\/\/|git@).*\/(.*?)(\.git)?(,.*)?$/,
      '$1',
    );
    const keys = [...entry.keys()].map(String);
    const without = (drop: (key: string) => boolean): RawDict =>
      withKeywords(
        entry,
        keys.filter(drop).map((key) => [key, undefined] as const),
      );
    const keywords = without((key) => key === 'vars' || key === 'name' || !ROLE_KEYWORDS.has(key));
    const params = without((key) => key === 'role' || ROLE_KEYWORDS.has(key));
    const role = { name, at, keywords, params, vars: dictAt(entry, 'vars') };
    checkDependencyLoop(name, parent, at);
    return loadRole(loading, role, parent);
  };
  return entries.flatMap((given, i) => {
    const at = positionOf(entries, i);
    return loadEntry(loading, at, () => read(given, at));
  });
}

function checkDependencyLoop(name: string, parent: Level, at: Position | undefined): void {
  const dependants: string[] = [];
  for (let level: Level | undefined = parent; level?.kind === 'role'; level = level.parent) {
    dependants.unshift((level as Role).name);
  }
  if (!dependants.includes(name)) return;
  throw new ParseError(`These roles depend on each other without end: ${[...dependants, name].join(' -> ')}`, { at });
}

/** The handlers of a role and of those it depends on, as blocks. */
export function roleHandlers(role: Role): Task[][] {
  return [...role.dependencies.flatMap(roleHandlers), ...handlerBlocks(role.handlers)];
}

const ROLE_OPTIONS = ['name', 'role', 'public', 'allow_duplicates', 'rolespec_validate'];
const INCLUDE_OPTIONS: ReadonlySet<string> = new Set([...ROLE_OPTIONS, ...PARTS.map((part) => `${part}_from`)]);

/** Loads the role that include_role or import_role names, and adds its handlers and, if public, its variables to the play. */
export function bringRole(
  loading: Loading,
  task: Task,
  args: RawDict,
  parent: Level,
  { isPublic = false, item = new Map() }: { isPublic?: boolean; item?: RawDict },
): Role {
  checkKeywords(args, INCLUDE_OPTIONS, 'include_role or import_role');
  const text = (key: string): string => staticName(loading, args.get(key), task, task.at);
  const flag = (key: string, otherwise: boolean): boolean =>
    args.has(key) ? expectBoolean(loading.evaluate(args.get(key) ?? null, task), key, task.at) : otherwise;
  const from = Object.fromEntries(
    PARTS.filter((part) => args.has(`${part}_from`)).map((part) => [part, text(`${part}_from`)]),
  );
  const use: Use = {
    name: text(args.has('role') ? 'role' : 'name'),
    at: task.at,
    keywords: new Map(),
    vars: combine([dictAt(task.keywords, 'vars'), item], false),
    params: new Map(),
    included: { from, allowDuplicates: flag('allow_duplicates', true), validate: flag('rolespec_validate', true) },
  };
  const role = loadRole(loading, use, parent);
  const play = playOf(task);
  if (flag('public', isPublic)) play.roles.push(role);
  play.handlers.push(...roleHandlers(role));
  return role;
}

export function importRole(loading: Loading, task: Task, parent: Level): Role {
  return bringRole(loading, task, task.args, parent, { isPublic: !loading.config.flag('DEFAULT_PRIVATE_ROLE_VARS') });
}
