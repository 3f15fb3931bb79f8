import { titleOf } from '#agent/executor/label.ts';
import { hostsOf, patternsOf } from '#shared/playbook/hosts.ts';
import type { Level, Play } from '#shared/playbook/model.ts';
import { repr } from '#shared/python/repr.ts';
import { typeName } from '#shared/python/types.ts';
import { describePosition } from '#shared/source/explanation.ts';
import type { Position } from '#shared/source/position.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { isDict, sourceOf } from '#shared/values/value.ts';
import { written } from '#shared/values/written.ts';
import type { Definition } from '#shared/variables/ladder.ts';
import { exceptionsIn, findVariable, settersIn } from '#shared/variables/provenance.ts';
import type { Scopes } from '#shared/variables/scopes.ts';

interface VariableQuestion {
  readonly scopes: Scopes;
  readonly root: string;
  readonly host: string;
  readonly name: string;
  readonly showSecrets: boolean;
}

const SHOWN_LENGTH = 100;

function place(at: Position | undefined, root: string): string {
  return at ? describePosition(at, root) : '-';
}

function table(definitions: readonly Definition[], { scopes, root }: VariableQuestion): string[] {
  const rows = definitions.map(({ layer, raw, at }, i) => {
    const text = written(raw);
    const verb = i === 0 ? 'from' : scopes.config.mergesDicts && isDict(raw) ? 'merges' : 'hides';
    return [verb, place(at, root), layer.name, text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}...` : text];
  });
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) => `    ${row.map((cell, column) => cell.padEnd(width(column))).join('  ')}`.trimEnd());
}

function describe(question: VariableQuestion, level: Level | undefined): string[] {
  const { scopes, host, name, showSecrets } = question;
  const { definitions, value, error, secret } = findVariable(scopes, level, host, name);
  if (definitions.length === 0) {
    const fact = name.startsWith('ansible_') ? 'If it is a fact, the host defines it when it runs.' : '';
    return [`  ${name} is not defined. ${didYouMean(name, scopes.ladder(level, host).names()) ?? fact}`.trimEnd()];
  }
  const shown = secret && !showSecrets ? '(secret: --show-secrets prints it)' : repr(value ?? null);
  const head =
    value === undefined ? `has no value before the run: ${error?.message}` : `= ${shown}  (${typeName(value)})`;
  return [`  ${name} ${head}`, ...table(definitions, question)];
}

function describePlay(question: VariableQuestion, play: Play): string[] {
  const { scopes, root, host, name } = question;
  scopes.playbookFolder = play.folder;
  const title = sourceOf(play.keywords.get('name')) ?? patternsOf(scopes, play).join(',');
  const lines = [`In the play '${title}' (${place(play.at, root)}):`, ...describe(question, play)];
  for (const [task, ...more] of exceptionsIn(scopes, play, host, name)) {
    const taskName = titleOf(task, sourceOf(task.keywords.get('name')) ?? '');
    const others = more.length > 0 ? ` and ${more.length} more` : '';
    lines.push(`But for the task '${taskName}' (${place(task.at, root)})${others}:`, ...describe(question, task));
  }
  const setters = settersIn(scopes, play, name).map(({ how, at }) => `    ${place(at, root)}  ${how}`);
  const heading = 'While the play runs, these set it over all but role params, include params and -e:';
  return setters.length > 0 ? [...lines, heading, ...setters] : lines;
}

/** What a variable comes to for a host in each of its plays, which definition wins, and what that hides. */
export function explainVariable(question: VariableQuestion, plays: readonly Play[]): string {
  const { scopes, host } = question;
  const own = plays.filter((play) => hostsOf(scopes, scopes.inventory, play).includes(host));
  if (own.length === 0) return ['In the inventory:', ...describe(question, undefined)].join('\n');
  return own.map((play) => describePlay(question, play).join('\n')).join('\n\n');
}
