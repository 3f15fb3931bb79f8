import { titleOf } from '#agent/executor/label.ts';
import { batchesOf, hostsOf, patternsOf } from '#shared/playbook/hosts.ts';
import { type Play, type Task, tasksOf } from '#shared/playbook/model.ts';
import { isSelected, tagsOf } from '#shared/playbook/tags.ts';
import { repr } from '#shared/python/repr.ts';
import { sourceOf } from '#shared/values/value.ts';
import type { Scopes } from '#shared/variables/scopes.ts';

export interface ListOptions {
  readonly listHosts?: boolean;
  readonly listTasks?: boolean;
  readonly listTags?: boolean;
}

function tagList(tags: Iterable<string>): string {
  return `[${[...new Set(tags)].sort().join(', ')}]`;
}

function listedName(task: Task): string {
  const name = sourceOf(task.keywords.get('name'));
  return name ? titleOf(task, name) : (sourceOf(task.action) ?? '');
}

/** What `--list-hosts`, `--list-tasks` and `--list-tags` print of one play. */
export function listPlay(scopes: Scopes, play: Play, number: number, options: ListOptions): string[] {
  const patterns = patternsOf(scopes, play);
  const name = sourceOf(play.keywords.get('name')) ?? patterns.join(',');
  const lines = ['', `  play #${number} (${patterns.join(',')}): ${name}\tTAGS: ${tagList(tagsOf(scopes, play))}`];
  if (options.listHosts) {
    const hosts = batchesOf(scopes, play, hostsOf(scopes, scopes.inventory, play, scopes.options.limit)).flat();
    lines.push(
      `    pattern: ${repr(patterns)}`,
      `    hosts (${hosts.length}):`,
      ...hosts.map((host) => `      ${host}`),
    );
  }
  const tasks = [...tasksOf(play.sections.flat(), { mainOnly: true })]
    .map((task) => ({ task, tags: tagsOf(scopes, task) }))
    .filter(({ tags }) => isSelected(tags, scopes.options));
  if (options.listTasks) {
    lines.push('    tasks:', ...tasks.map(({ task, tags }) => `      ${listedName(task)}\tTAGS: ${tagList(tags)}`));
  }
  if (options.listTags) lines.push(`      TASK TAGS: ${tagList(tasks.flatMap(({ tags }) => tags))}`);
  return lines;
}
