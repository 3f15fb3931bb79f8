import { extname } from 'node:path';
import { requireInProject } from '#shared/lookups/search.ts';
import { checkVariableName } from '#shared/playbook/keywords.ts';
import { filesOfFolder } from '#shared/playbook/variables-folder.ts';
import { operate } from '#shared/python/arithmetic.ts';
import { TowlineError } from '#shared/source/error.ts';
import { authored, type Dict, isDict, type RawDict, type Value } from '#shared/values/value.ts';
import { combine, mergeValues } from '#shared/variables/combine.ts';
import { searchPathOf } from '#shared/variables/magic.ts';
import { fail } from '../module/module.ts';
import { type Args, bool, choice, int, mapping, path, str, strings } from '../module/params.ts';
import { type ActionContext, defineAction } from './action.ts';

export const setFact = defineAction({
  name: 'ansible.builtin.set_fact',
  summary: 'Set variables of this host: each other key is one.',
  params: { cacheable: bool('Also set them as facts.', { default: false }) },
  open: true,
  perform({ cacheable }, { given, task, evaluation }) {
    const values: Dict = new Map();
    for (const [key, value] of given) {
      // Only a key that the author wrote is evaluated, not one from a dict of arguments.
      const name = typeof key === 'string' && task.args.has(key) ? evaluation.finalize(authored(key), task.at) : key;
      if (key !== 'cacheable') values.set(checkVariableName(name, task.args, key), value);
    }
    if (values.size === 0) throw new TowlineError('set_fact needs at least one name and value');
    return { result: { ansible_facts: values }, gains: { set: values, facts: cacheable ? values : undefined } };
  },
});

const INCLUDE_VARS = {
  file: path('A file of variables, sought under `vars` first.'),
  dir: path('A folder whose files are all read, in order of name.'),
  name: str('Put the variables under this one name.'),
  depth: int('How many levels of `dir` to read; 0 for all.', { default: 0 }),
  files_matching: str('Read only the files whose names match this regular expression.'),
  ignore_files: strings('Regular expressions for the ends of names to leave out.', { default: [] }),
  extensions: strings('The endings that files in `dir` may have.', { default: ['json', 'yaml', 'yml'] }),
  ignore_unknown_extensions: bool('Pass over files with other endings, and do not fail.', { default: false }),
  hash_behaviour: choice('Whether dicts replace or merge with those already set.', ['replace', 'merge']),
};

function filesUnder(dir: string, args: Args<typeof INCLUDE_VARS>, { run, task }: ActionContext): string[] {
  return filesOfFolder(run.scopes.project.files, task, dir, args).filter((file) => {
    if (args.extensions.includes(extname(file).slice(1))) return true;
    if (args.ignore_unknown_extensions) return false;
    const message = `${file} does not have a valid extension: ${args.extensions.join(', ')}`;
    return fail(message, { message });
  });
}

export const includeVars = defineAction({
  name: 'ansible.builtin.include_vars',
  summary: 'Read variables from a file or a folder of the project.',
  params: INCLUDE_VARS,
  rules: { exclusive: [['file', 'dir']], oneOf: [['file', 'dir']] },
  freeForm: 'file',
  perform(args, context) {
    const { evaluation, run, task } = context;
    const paths = args.dir
      ? filesUnder(args.dir, args, context)
      : [requireInProject(run.scopes.project.files, searchPathOf(task), 'vars', (args.file ?? '').trimEnd())];
    const read = combine(
      paths.map((file) => run.scopes.project.readVariables(file)),
      args.hash_behaviour === 'merge',
    );
    let values: RawDict = args.name ? new Map([[args.name, read]]) : read;
    if (args.hash_behaviour === 'merge') {
      values = new Map([...values].map(([name, raw]) => [name, mergeValues(evaluation.ladder.get(String(name)), raw)]));
    }
    const shown = evaluation.with(values).templar.resolve(values);
    return { result: { ansible_included_var_files: paths, ansible_facts: shown }, gains: { included: values } };
  },
});

function aggregated(earlier: Value | undefined, value: Value): Value {
  if (earlier === undefined) return value;
  return isDict(earlier) && isDict(value) ? (mergeValues(earlier, value) as Value) : operate('+', earlier, value);
}

export const setStats = defineAction({
  name: 'ansible.builtin.set_stats',
  summary: 'Add figures of your own to the recap; `show_custom_stats` prints them.',
  params: {
    data: mapping('Names and values.', { required: true }),
    per_host: bool('Keep them for each host, not for the run.', { default: false }),
    aggregate: bool('Add to the earlier values.', { default: true }),
  },
  perform({ data, per_host, aggregate }, { run, host }) {
    const owner = per_host ? host : '_run';
    const stats = (run.stats.get(owner) ?? new Map()) as Dict;
    for (const [name, value] of data) stats.set(name, aggregate ? aggregated(stats.get(name), value) : value);
    run.stats.set(owner, stats);
    return { result: { ansible_stats: { data, per_host, aggregate } } };
  },
});
