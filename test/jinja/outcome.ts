import { TowlineError } from '#shared/source/error.ts';
import { UndefinedError } from '#shared/values/absence.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { VARIABLES } from './generator.ts';
import { render } from './templar.ts';

const variables = loadYaml(VARIABLES, { file: 'variables.yml', trusted: true });

/** A generated template's text, which starts with `=`; or `undefined`, or `error`. */
export function outcome(template) {
  try {
    return render(template, variables);
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    return error instanceof UndefinedError ? 'undefined' : 'error';
  }
}
