import { asList, checkKeywords } from '#shared/playbook/keywords.ts';
import type { Play } from '#shared/playbook/model.ts';
import { ParseError, placed } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { dict } from '#shared/values/plain.ts';
import { isDict, type RawDict, Secret, Template, type Value } from '#shared/values/value.ts';
import { Evaluation } from './evaluation.ts';
import type { Run } from './state.ts';

const KEYS = new Set(['name', 'prompt', 'default', 'private', 'confirm', 'encrypt', 'salt', 'salt_size', 'unsafe']);
const HASH = new Template('{{ answer | password_hash(scheme, salt, size) }}');

async function askFor(run: Run, entry: RawDict, name: string, evaluation: Evaluation): Promise<[Value, boolean]> {
  const option = (key: string): Value | undefined => evaluation.own(entry, key);
  const hidden = evaluation.flag('private', option('private') ?? true) === true;
  const fallback = option('default');
  const question = `${option('prompt') ?? `input for ${name}`}${fallback === undefined ? '' : ` [${fallback}]`}: `;
  const ask = (text: string): Promise<string | undefined> =>
    run.stage.ask(text, { hidden, hasDefault: fallback !== undefined });
  let typed = await ask(question);
  while (
    typed !== undefined &&
    evaluation.flag('confirm', option('confirm') ?? false) &&
    typed !== (await ask(`confirm ${question}`))
  ) {
    run.emit({ type: 'warning', message: 'The two answers differ' });
    typed = await ask(question);
  }
  if (typed === undefined)
    run.emit({ type: 'warning', message: `There is no terminal, so '${name}' is not asked for` });
  const answer = typed || (fallback ?? typed ?? 'None');
  const scheme = option('encrypt');
  if (!scheme) return [answer, hidden && Boolean(typed)];
  const inputs = dict({ answer, scheme, salt: option('salt') ?? null, size: option('salt_size') ?? null });
  return [evaluation.with(inputs).finalize(HASH, positionOf(entry)), true];
}

/** Asks for a play's `vars_prompt`, but for the variables that `-e` gives. */
export async function promptVariables(run: Run, play: Play): Promise<void> {
  const { scopes } = run;
  for (const entry of asList(play.keywords.get('vars_prompt'))) {
    const at = positionOf(play.keywords, 'vars_prompt');
    const name = isDict(entry) ? entry.get('name') : undefined;
    if (!isDict(entry) || typeof name !== 'string')
      throw new ParseError("Each of 'vars_prompt' needs a 'name'", { at });
    checkKeywords(entry, KEYS, 'vars_prompt');
    if (scopes.ladder(undefined).get(name) !== undefined) continue;
    const [answer, secret] = await askFor(run, entry, name, Evaluation.of(scopes, play)).catch((error) => {
      throw placed(error, positionOf(entry));
    });
    scopes.prompted(play).set(name, secret ? new Secret(() => answer) : answer);
  }
}
