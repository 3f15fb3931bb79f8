import { asList } from '#shared/playbook/keywords.ts';
import { equals } from '#shared/python/compare.ts';
import { str } from '#shared/python/repr.ts';
import { typeName } from '#shared/python/types.ts';
import { asTowlineError } from '#shared/source/error.ts';
import { fromPlain, type Plain } from '#shared/values/plain.ts';
import { type Dict, isDict, type Raw, type RawDict, type Value } from '#shared/values/value.ts';
import { convert } from '../module/conversion.ts';
import { mapping, type ParamType } from '../module/params.ts';
import { defineAction } from './action.ts';

const CHECKED: ReadonlySet<string> = new Set<ParamType>(['str', 'path', 'bool', 'int', 'float', 'list', 'dict']);

type Evaluate = (raw: Raw | undefined) => Value;

function dictOf(raw: Raw | undefined): RawDict {
  return isDict(raw) ? raw : new Map();
}

/** Collects every way in which some values break a role's argument spec. */
class Validation {
  private readonly evaluate: Evaluate;
  readonly errors: string[] = [];

  constructor(evaluate: Evaluate) {
    this.evaluate = evaluate;
  }

  private typed(name: string, type: string, value: Value): Value | undefined {
    if (!CHECKED.has(type)) return value;
    try {
      return fromPlain(convert(name, { type: type as ParamType, doc: '' }, value, {}) as Plain);
    } catch (error) {
      asTowlineError(error);
      this.errors.push(`argument '${name}' is of type ${typeName(value)} and we were unable to convert to ${type}`);
      return undefined;
    }
  }

  private option(name: string, spec: RawDict, given: Value, where: string[]): void {
    const type = str(this.evaluate(spec.get('type') ?? 'str'));
    const value = this.typed(name, type, given);
    if (value === undefined) return;
    const elements = type === 'list' && spec.has('elements') ? str(this.evaluate(spec.get('elements'))) : 'raw';
    const members = type === 'list' ? (value as Value[]).map((item) => this.typed(name, elements, item)) : [value];
    const choices = spec.has('choices') ? asList(this.evaluate(spec.get('choices'))) : undefined;
    for (const member of members) {
      if (member === undefined) continue;
      if (choices && !choices.some((choice) => equals(choice, member) || str(choice) === member)) {
        this.errors.push(`value of ${name} must be one of: ${choices.map(str).join(', ')}, got: ${str(member)}`);
      }
      if (spec.has('options') && isDict(member)) this.options(dictOf(spec.get('options')), member, [...where, name]);
    }
  }

  options(specs: RawDict, values: Dict, where: string[]): void {
    const found = where.length > 0 ? ` found in ${where.join(' -> ')}` : '';
    const unknown = new Set(values.keys());
    const missing: string[] = [];
    const present: [string, RawDict, Value][] = [];
    for (const [name, raw] of specs) {
      const spec = dictOf(raw);
      const spellings = [name, ...asList(spec.get('aliases'))].map(String).filter((each) => unknown.delete(each));
      const value = spellings[0] === undefined ? undefined : values.get(spellings[0]);
      const required = this.evaluate(spec.get('required')) === true;
      if (value === undefined && required) missing.push(String(name));
      if (value !== undefined && (value !== null || required)) present.push([String(name), spec, value]);
    }
    if (missing.length > 0) this.errors.push(`missing required arguments: ${missing.sort().join(', ')}${found}`);
    for (const [name, spec, value] of present) this.option(name, spec, value, where);
    if (unknown.size === 0) return;
    const names = [...unknown].map((name) => [...where, name].join('.'));
    this.errors.push(`${names.join(', ')}. Supported parameters include: ${[...specs.keys()].sort().join(', ')}.`);
  }
}

export const validateArgumentSpec = defineAction({
  name: 'ansible.builtin.validate_argument_spec',
  summary: "Check variables against an argument spec, as is done before a role's tasks.",
  params: {
    argument_spec: mapping('Options, as in `meta/argument_specs.yml`.'),
    provided_arguments: mapping('Values to check, over the variables of the same names.'),
    validate_args_context: mapping('Repeated in the result.'),
  },
  unevaluated: ['argument_spec'],
  perform({ provided_arguments, validate_args_context = new Map() }, { task, evaluation }) {
    const evaluate: Evaluate = (raw) => evaluation.finalize(raw ?? null, task.at);
    const written = task.args.get('argument_spec');
    const specs = isDict(written) ? written : dictOf(evaluate(written));
    const values: Dict = new Map();
    for (const name of specs.keys()) {
      const raw = evaluation.ladder.get(String(name));
      if (raw !== undefined) values.set(name, evaluate(raw));
    }
    const validation = new Validation(evaluate);
    validation.options(specs, new Map([...values, ...(provided_arguments ?? [])]), []);
    const { errors } = validation;
    if (errors.length === 0) return { result: { msg: 'The arg spec validation passed', validate_args_context } };
    const msg = `Validation of arguments failed:\n${errors.join('\n')}`;
    const argument_spec_data = evaluation.templar.lenient(specs);
    return { result: { failed: true, msg, argument_errors: errors, argument_spec_data, validate_args_context } };
  },
});
