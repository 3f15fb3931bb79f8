import { evaluateExpression } from '../jinja/evaluate.ts';
import type { Project } from '../project/project.ts';
import { repr } from '../python/repr.ts';
import { truthy, typeName } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { WithheldError } from '../values/absence.ts';
import { isDict, type Raw, Secret, sourceOf, Template, type Value } from '../values/value.ts';
import type { Templar } from './templar.ts';

const ALLOWANCE =
  'To accept it as older versions of Ansible did, set allow_broken_conditionals (ALLOW_BROKEN_CONDITIONALS).';

function broken(templar: Templar, message: string, advice: string, at: Position | undefined): void {
  if (templar.setting.config('ALLOW_BROKEN_CONDITIONALS') === true) templar.setting.warn(`${message} ${advice}`, at);
  else throw new TowlineError(message, { at, hint: `${advice} ${ALLOWANCE}` });
}

function textOf(project: Project, file: string): string | undefined {
  try {
    return project.files.kind(file) === 'file' ? project.readText(file) : undefined;
  } catch (error) {
    if (error instanceof WithheldError) return undefined;
    throw error;
  }
}

function textsIn(raw: Raw | undefined): string[] {
  if (raw instanceof Secret) return textsIn(raw.open());
  return isDict(raw) || Array.isArray(raw) ? [...raw.values()].flatMap(textsIn) : [sourceOf(raw) ?? ''];
}

/**
 * `when: "{{ check }}"` evaluates the text that `check` holds. Strings carry no mark of who wrote them, so this one
 * must stand in the file of the condition or of a variable that it names: command output never becomes code.
 */
function isAuthored(templar: Templar, text: string, { source, at }: Template): boolean {
  const { variables, setting } = templar;
  const bare = (written: string): string => written.replace(/[\s'"\\]/g, '');
  const standsIn = (origin: Position | undefined, raw: Raw | undefined): boolean => {
    if (!origin) return false;
    // An agent has such a file's variables without the file. What a task sets has the task's place, whose file it has.
    const whole = textOf(setting.project, origin.file);
    return (whole === undefined ? textsIn(raw) : [whole]).some((written) => bare(written).includes(bare(text)));
  };
  const names = source.match(/\w+/g) ?? [];
  return standsIn(at, undefined) || names.some((name) => standsIn(variables.origin?.(name), variables.get(name)));
}

function evaluate(templar: Templar, source: string, at: Position | undefined): Value | undefined {
  if (source.trim() === '') return undefined;
  return templar.finalize(evaluateExpression(templar, source, at, true));
}

/** Nothing for an empty condition. */
function outcome(templar: Templar, raw: Raw, at: Position | undefined): Value | undefined {
  if (raw instanceof Secret) {
    const opened = raw.open();
    templar.setting.onSecret(opened);
    return outcome(templar, opened, at);
  }
  const source = sourceOf(raw);
  if (source === undefined) return raw === null ? undefined : templar.finalize(raw);
  if (!(raw instanceof Template)) return evaluate(templar, source, at);
  if (!/^\{[{%].*[%}]\}$/s.test(source.trim())) return evaluate(templar, source, raw.at ?? at);
  const value = templar.finalize(new Template(source.trim(), raw.at));
  if (typeof value !== 'string') return value;
  if (isAuthored(templar, value, raw)) return evaluate(templar, value, at);
  throw new Unsupported(
    "this condition's template gave text that is not written in the project, so it is not evaluated",
    {
      at,
      hint: 'Write the condition without {{ }}.',
    },
  );
}

/** As in ansible-core 2.20, a condition must give True or False. */
export function holds(templar: Templar, raw: Raw, at: Position | undefined): boolean {
  const value = outcome(templar, raw, at);
  if (typeof value === 'boolean') return value;
  if (value === undefined) {
    broken(templar, 'Empty conditional expressions are not allowed.', 'Remove it, or write true.', at);
    return true;
  }
  const result = truthy(value);
  const message = `Conditional result (${repr(result)}) was derived from value of type '${typeName(value)}'. Conditionals must have a boolean result.`;
  broken(templar, message, "Compare it, or add '| bool' or 'is truthy'.", at);
  return result;
}
