import { endedLines } from '#shared/text/lines.ts';
import { fileParams, writeParams } from '../../module/file-params.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, listOf, path, record, str, strings } from '../../module/params.ts';
import { EditedFile } from './editing.ts';

const params = {
  path: path('The file.', { required: true, aliases: ['dest'] }),
  state: choice('`absent` removes the option, or with no option the section.', ['present', 'absent'], {
    default: 'present',
  }),
  section: str('The section. With none, the lines before the first.'),
  section_has_values: listOf(
    record(
      'Among sections of one name, choose the first in which each `option` has its `value` or one of its `values`.',
      {
        option: str('The option.', { required: true }),
        value: str('Its value.'),
        values: strings('Its possible values.'),
      },
    ),
    { default: [] },
  ),
  option: str('The option.'),
  value: str('Its value.'),
  values: strings('Its values, a line each.'),
  exclusive: bool("Remove the option's other lines.", { default: true }),
  allow_no_value: bool('The option may stand alone, with no `=`.', { default: false }),
  no_extra_spaces: bool('Write no spaces around `=`.', { default: false }),
  ignore_spaces: bool('Leave a line that only differs in its spaces.', { default: false }),
  modify_inactive_option: bool('Use the line of an option that is commented out.', { default: true }),
  create: bool('Make the file if it is missing.', { default: true }),
  follow: bool('Write to the target of a link, and not over the link.', { default: false }),
  backup: writeParams.backup,
  ...fileParams,
};

type Edit = Args<typeof params>;
/** An option that stands alone has no value. */
type Values = readonly (string | undefined)[];

/** The option's value on this line, if the line is the option's. */
function valueOn(line: string, option: string, commented: boolean): { value: string } | undefined {
  const text = line.replace(commented ? /^[ \t]*[#;]?[ \t]*/ : /^[ \t]*/, '');
  const match = text.startsWith(option) ? /^[ \t]*(?:=[ \t]*(.*))?\n$/s.exec(text.slice(option.length)) : undefined;
  return match ? { value: match[1] ?? '' } : undefined;
}

function format(option: string, value: string | undefined, { no_extra_spaces }: Edit): string {
  return value === undefined ? `${option}\n` : `${option}${no_extra_spaces ? '=' : ' = '}${value}\n`;
}

function listed({ value, values }: { value: string | undefined; values: string[] | undefined }): string[] {
  return value === undefined ? [...new Set(values)] : [value];
}

/** The first is what comes before any header. Each of the others starts with its header. */
function sectionsOf(lines: readonly string[]): string[][] {
  const sections: string[][] = [[]];
  for (const line of lines) {
    if (line.startsWith('[')) sections.push([]);
    sections.at(-1)?.push(line);
  }
  return sections;
}

function isChosen(lines: readonly string[], index: number, { section, section_has_values }: Edit): boolean {
  const header = lines[0]?.slice(1).trimStart() ?? '';
  const name = section?.trim();
  const named = name ? index > 0 && header.startsWith(name) && /^\s*\]/.test(header.slice(name.length)) : index === 0;
  return (
    named &&
    section_has_values.every((condition) => {
      const values = listed(condition);
      const found = lines.flatMap((line) => valueOn(line, condition.option, false)?.value ?? []);
      return found.some((value) => values.length === 0 || values.includes(value));
    })
  );
}

/** Edits the section's lines, and tells whether it had to add one. */
function setOption(lines: string[], option: string, values: Values, args: Edit): boolean {
  const missing = new Set(values);
  const spare: number[] = [];
  lines.forEach((line, index) => {
    const found = valueOn(line, option, args.modify_inactive_option);
    if (!found) return;
    const value = missing.has(undefined) ? undefined : found.value;
    if (!missing.delete(value)) spare.push(index);
    else if (!args.ignore_spaces || valueOn(line, option, false)?.value !== (value ?? ''))
      lines[index] = format(option, value, args);
  });
  const rest = [...missing].map((value) => format(option, value, args));
  // A line that is left over is blanked and not cut out, so the other indices hold.
  if (args.exclusive && !args.allow_no_value) for (const index of spare) lines[index] = rest.shift() ?? '';
  lines.splice(lines.findLastIndex((line) => !/^[ \t]*([#;].*)?\n?$/.test(line)) + 1, 0, ...rest);
  return rest.length > 0;
}

/** Edits the sections, and tells what that comes to if it changes anything. */
function edit(sections: string[][], args: Edit): string {
  const { option, section } = args;
  const given = listed(args);
  const values: Values = given.length > 0 ? given : [undefined];
  const index = sections.findIndex((lines, at) => isChosen(lines, at, args));
  const lines = sections[index];
  if (args.state === 'absent') {
    const goes = (line: string): boolean => {
      const found = option ? valueOn(line, option, false) : undefined;
      return option ? found !== undefined && (args.exclusive || given.includes(found.value)) : true;
    };
    if (lines && (option || section)) sections[index] = lines.filter((line) => !goes(line));
    return option ? 'option changed' : 'section removed';
  }
  if (lines) return option && setOption(lines, option, values, args) ? 'option added' : 'option changed';
  const conditions = args.section_has_values.filter((condition) => condition.option !== option);
  const identifying = conditions.flatMap((condition) =>
    listed(condition).map((value) => format(condition.option, value, args)),
  );
  sections.push([
    `[${section}]\n`,
    ...identifying,
    ...(option ? values.map((value) => format(option, value, args)) : []),
  ]);
  return option ? 'section and option added' : 'only section added';
}

export default defineModule({
  name: 'community.general.ini_file',
  summary: 'Manage one option or section of an INI file.',
  params,
  rules: { exclusive: [['value', 'values']] },

  async *converge(args, host) {
    const { path } = args;
    if (args.state === 'present' && !args.allow_no_value && listed(args).length === 0) {
      fail("'value' or 'values' is needed, unless 'allow_no_value' is set");
    }
    const file = new EditedFile(host, path);
    file.requireUnless(args.create);
    if (!file.exists && args.state === 'absent') return { path, msg: 'OK' };
    // Ansible starts an empty file with a blank line, and ends an unended one.
    const start = file.text.endsWith('\n') ? file.text : `${file.text}\n`;
    const sections = sectionsOf(endedLines(start));
    const did = edit(sections, args);
    const text = sections.flat().join('');
    const { backupFile } = yield* file.save(text === start && file.text === '' ? '' : text, '', {
      ...args,
      diff: 'content',
    });
    return { path, msg: text === start ? 'OK' : did, backup_file: backupFile };
  },
});
