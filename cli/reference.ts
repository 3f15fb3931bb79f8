import { ACTION_SPECS } from '#agent/actions/catalogue.ts';
import { fileParams } from '#agent/module/file-params.ts';
import type { Param, Params, Spec } from '#agent/module/params.ts';
import { FAMILIES, loadModule } from '#agent/modules/catalogue.ts';
import { shortName } from '#shared/text/short-name.ts';

/** A parameter as the reference shows it. A member of a dict is named `outer.inner`. */
interface Row {
  readonly name: string;
  readonly param: Param;
  readonly type: string;
  readonly meaning: string;
}

const WIDTH = 100;

export async function specsByFamily(): Promise<[family: string, specs: Spec[]][]> {
  const byName = (specs: readonly Spec[]): Spec[] =>
    specs.toSorted((a, b) => (shortName(a.name) < shortName(b.name) ? -1 : 1));
  const families: [string, Spec[]][] = [];
  for (const [family, list] of Object.entries(FAMILIES)) {
    families.push([family, byName(await Promise.all(Object.keys(list).map(loadModule)))]);
  }
  return [...families, ['Playbook', byName(ACTION_SPECS)]];
}

function code(value: unknown): string {
  return `\`${Array.isArray(value) ? value.join(', ') : value}\``;
}

function meaningOf(param: Param, freeForm: boolean): string {
  const choices = param.choices ?? param.element?.choices;
  const usual = param.default instanceof Map ? '' : String(param.default ?? '');
  const sentences = [
    param.doc,
    param.required && 'Required.',
    freeForm && 'May be written bare.',
    choices && `One of ${choices.map(code).join(', ')}.`,
    usual !== '' && `Default: ${code(param.default)}.`,
    param.aliases && `Also written ${param.aliases.map(code).join(', ')}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function rowsOf(params: Params, freeForm?: string, prefix = ''): Row[] {
  return Object.entries(params).flatMap(([name, param]) => {
    const type = param.element ? `list of ${param.element.type}` : param.type.replace('raw', 'any');
    const fields = param.fields ?? param.element?.fields ?? {};
    return [
      { name: prefix + name, param, type, meaning: meaningOf(param, name === freeForm) },
      ...rowsOf(fields, undefined, `${prefix}${name}.`),
    ];
  });
}

function remarksOf({ rules = {}, notes = [], ...spec }: Spec): string[] {
  const list = (names: readonly string[]): string => names.map(code).join(', ');
  return [
    ...(rules.oneOf ?? []).map((names) => `One of ${list(names)} is required.`),
    ...(rules.exclusive ?? []).map((names) => `Only one of ${list(names)} may be given.`),
    ...(rules.together ?? []).map((names) => `${list(names)} go together.`),
    ...(rules.requiredIf ?? []).map(([name, value, names]) => `${code(`${name}: ${value}`)} needs ${list(names)}.`),
    ...(rules.requiredBy ?? []).map(([name, names]) => `${code(name)} needs ${list(names)}.`),
    ...('unpredictable' in spec && spec.unpredictable ? ['Check mode skips it.'] : []),
    ...notes,
  ];
}

function wrap(text: string, indent: string): string {
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => indent + line).join('\n');
}

/** One module, for a terminal. */
export function manualOf(spec: Spec): string {
  const rows = rowsOf(spec.params, spec.freeForm).map(
    ({ name, type, meaning }) => `  ${name} (${type})\n${wrap(meaning, '      ')}`,
  );
  const parts = [
    spec.name,
    wrap(spec.summary, ''),
    rows.join('\n'),
    remarksOf(spec)
      .map((remark) => wrap(remark, ''))
      .join('\n'),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function table(rows: readonly Row[]): string {
  const lines = rows.map(
    ({ name, type, meaning }) => `| ${code(name)} | ${type} | ${meaning.replaceAll('|', '\\|')} |`,
  );
  return rows.length > 0 ? ['| Parameter | Type | Meaning |', '|---|---|---|', ...lines].join('\n') : '';
}

function section(spec: Spec): string[] {
  const common: Params = Object.keys(fileParams).every((name) => name in spec.params) ? fileParams : {};
  const rows = rowsOf(spec.params, spec.freeForm).filter(({ name, param }) => common[name] !== param);
  const remarks = [
    ...(common === fileParams ? ['It takes the [file parameters](#file-parameters).'] : []),
    ...remarksOf(spec),
  ];
  return [`### ${shortName(spec.name)}`, `${code(spec.name)}. ${spec.summary}`, table(rows), remarks.join(' ')];
}

/** The text of docs/modules.md. */
export async function referencePage(): Promise<string> {
  const families = await specsByFamily();
  const link = ({ name }: Spec): string => `[${shortName(name)}](#${shortName(name)})`;
  const parts = [
    '# Modules',
    "`towline doc MODULE` prints any entry of this page. `npm run docs` writes the page from the modules' own specs.",
    [
      '| Family | Modules |',
      '|---|---|',
      ...families.map(([family, specs]) => `| ${family} | ${specs.map(link).join(', ')} |`),
    ].join('\n'),
    '## File parameters',
    'What is not given is not managed: a file that is replaced keeps its owner, mode, ACL and label.',
    table(rowsOf(fileParams)),
    ...families.flatMap(([family, specs]) => [`## ${family}`, ...specs.flatMap(section)]),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
