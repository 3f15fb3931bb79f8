import { join } from 'node:path';
import { localOffset, readClock, strftime } from '#shared/python/time.ts';
import { asBytes, joinLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, path, str, strings } from '../../module/params.ts';

const TYPES = ['account', 'auth', 'password', 'session'].flatMap((type) => [type, `-${type}`]);
const STAMP = '# Updated by Ansible';

const params = {
  name: str("The service's file, such as `sshd`.", { required: true }),
  path: path("The services' folder.", { default: '/etc/pam.d' }),
  type: choice('The type of the rule to find.', TYPES, { required: true }),
  control: str('Its control.', { required: true }),
  module_path: str('Its module.', { required: true }),
  state: choice(
    'Update or remove that rule, add or remove its arguments, or put a new rule before or after it.',
    ['absent', 'before', 'after', 'args_absent', 'args_present', 'updated'],
    { default: 'updated' },
  ),
  new_type: choice("The new or updated rule's type.", TYPES),
  new_control: str('Its control.'),
  new_module_path: str('Its module.'),
  module_arguments: strings('Its arguments, or those to add or remove.'),
  backup: bool('Keep a dated copy of the old file beside it.', { default: false }),
};
type Arguments = Args<typeof params>;

/** A rule of pam.conf(5). */
interface Rule {
  readonly type: string;
  readonly control: string;
  readonly module: string;
  readonly options: readonly string[];
}

/** Comments, includes and empty lines stay as text. */
type Line = Rule | string;

function optionsIn(text: string): string[] {
  return text.replace(/[ \t]*=[ \t]*/g, '=').match(/\[[^\]]*\]|[^ \t]+/g) ?? [];
}

function controlIn(text: string): string {
  const list = /^\[(.*)\]$/.exec(text)?.[1];
  return list === undefined ? text : `[${optionsIn(list).join(' ')}]`;
}

function parse(line: string): Line {
  const [, type, control, module, options = ''] =
    /^\s*(-?(?:auth|account|session|password))\s+(\[.*?\]|\S+)\s+(\S+)(.*)/.exec(line) ?? [];
  return type && control && module ? { type, control: controlIn(control), module, options: optionsIn(options) } : line;
}

function format(line: Line): string {
  return typeof line === 'string' ? line : [line.type.padEnd(10), line.control, line.module, ...line.options].join(' ');
}

function isRule(line: Line | undefined, { type, control, module }: Omit<Rule, 'options'>): line is Rule {
  return typeof line === 'object' && line.type === type && line.control === control && line.module === module;
}

function withOptions(present: readonly string[], wanted: readonly string[]): string[] {
  const keyOf = (option: string): string => option.replace(/=.*/s, '=');
  const updated = present.map((option) => wanted.find((other) => keyOf(other) === keyOf(option)) ?? option);
  const missing = wanted.filter((option) => !updated.includes(option));
  return [
    ...updated,
    ...missing.filter((option) => !option.includes('=')),
    ...missing.filter((option) => option.includes('=')),
  ];
}

/** What stands in place of the rule at `at`. */
function edit(lines: readonly Line[], at: number, rule: Rule, args: Arguments): Line[] {
  const given = args.module_arguments?.flatMap((text) => optionsIn(asBytes(text)));
  const renamed = {
    type: args.new_type ?? rule.type,
    control: args.new_control ? controlIn(args.new_control) : rule.control,
    module: args.new_module_path ?? rule.module,
  };
  const isNeighbour = (line: Line): boolean => typeof line === 'object' || line.startsWith('@');
  const added = { ...renamed, options: given ?? [] };
  switch (args.state) {
    case 'absent':
      return [];
    case 'updated':
      return [{ ...renamed, options: given ?? rule.options }];
    case 'args_present':
      return [{ ...rule, options: withOptions(rule.options, given ?? []) }];
    case 'args_absent':
      return [{ ...rule, options: rule.options.filter((option) => !given?.includes(option)) }];
    case 'before':
      return isRule(lines.slice(0, at).findLast(isNeighbour), added) ? [rule] : [added, rule];
    case 'after':
      return isRule(lines.slice(at + 1).find(isNeighbour), added) ? [rule] : [rule, added];
  }
}

/** PAM refuses every login through a service whose file it cannot read. */
function checkControl(control: string): void {
  const word = /^(required|requisite|sufficient|optional|include|substack|definitive)$/;
  const list = /^\[(\w+=(ignore|bad|die|ok|done|reset|\d+) ?)+\]$/;
  if (!word.test(control) && !list.test(controlIn(control))) fail(`'${control}' is not a control that PAM knows`);
}

function stamped(lines: readonly string[]): string[] {
  const seconds = Date.now() / 1000;
  const stamp = `${STAMP} - ${strftime('%Y-%m-%dT%H:%M:%S.%f', readClock(seconds, localOffset(seconds)))}`;
  return lines.toSpliced(1, lines[1]?.startsWith(STAMP) ? 1 : 0, stamp);
}

export default defineModule({
  name: 'community.general.pamd',
  summary: 'Change the rules of a PAM service.',
  params,
  rules: {
    requiredIf: [
      ['state', 'args_present', ['module_arguments']],
      ['state', 'args_absent', ['module_arguments']],
      ['state', 'before', ['new_control', 'new_type', 'new_module_path']],
      ['state', 'after', ['new_control', 'new_type', 'new_module_path']],
    ],
  },

  async *converge(args, host) {
    if (args.new_control) checkControl(args.new_control);
    if (/[\r\n]/.test(`${args.new_module_path}${args.module_arguments}`)) fail('a rule cannot hold a line break');
    const file = host.realPath(join(args.path, args.name));
    host.manages(file);
    const text = host.read(file)?.toString('latin1') ?? fail(`Unable to open/read PAM module file ${file}`);
    const lines = text
      .replace(/(?<=^[^#\n]*)\\\r?\n/gm, ' ')
      .replace(/\r?\n$/, '')
      .split(/\r?\n/)
      .map(parse);
    const sought = { type: args.type, control: controlIn(args.control), module: args.module_path };

    let count = 0;
    const edited = lines.flatMap((line, at) => {
      const result = (isRule(line, sought) ? edit(lines, at, line, args) : [line]).map(format);
      if (result.join('\n') !== format(line)) count++;
      return result;
    });
    const content = joinLines(stamped(edited).map((line) => `${line}\n`));
    const { backupFile } =
      count > 0 ? yield { kind: 'write', path: file, content, backup: args.backup, diff: false } : {};
    return { change_count: count, backupdest: backupFile ?? '' };
  },
});
