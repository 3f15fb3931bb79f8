import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { FILE_SYNTAX, type Syntax } from '../jinja/syntax.ts';
import { placesToSearch } from '../lookups/search.ts';
import type { OpenedFile } from '../project/project.ts';
import { decodeText } from '../python/codecs.ts';
import { PyDateTime } from '../python/datetime.ts';
import { str } from '../python/repr.ts';
import { localOffset, type Moment, readClock, strftime } from '../python/time.ts';
import { authored, Deferred, type Raw, type RawDict } from '../values/value.ts';
import type { RenderOptions, TemplateSetting } from './setting.ts';

export function syntaxOf(options: RenderOptions): Syntax {
  let syntax = FILE_SYNTAX;
  for (const key in options) {
    const [value, usual] = [options[key as keyof RenderOptions], FILE_SYNTAX[key as keyof Syntax]];
    if (value !== undefined && usual !== undefined && value !== usual) syntax = { ...syntax, [key]: value };
  }
  return syntax;
}

/** The file that an `include`, `import` or `extends` means, inside the template at `outermost`. Jinja allows no `..`. */
export function findIncluded(
  setting: TemplateSetting,
  name: string,
  outermost: string | undefined,
): string | undefined {
  if (name.split('/').includes('..')) return undefined;
  const folders = outermost === undefined ? setting.searchPath : [...setting.searchPath, dirname(outermost)];
  const relative = `./${name}`;
  return placesToSearch(folders, 'templates', relative).find((path) => setting.project.files.kind(path) === 'file');
}

/** An encrypted template is a secret, as is whatever is made from it. */
export function readTemplate(setting: TemplateSetting, path: string, file?: OpenedFile): string {
  const { content, encrypted } = file ?? setting.project.readFile(path);
  const text = decodeText(content);
  if (encrypted) setting.onSecret(text);
  return text;
}

function localTime(seconds: number): Moment {
  return readClock(seconds, localOffset(seconds));
}

const TEMPLATE_HOST = new Deferred(hostname);
const RUN_DATE = new Deferred(() => new PyDateTime(localTime(Date.now() / 1000)));

/** What Ansible tells a template file about itself. */
export function fileVariables(
  setting: TemplateSetting,
  path: string,
  options: RenderOptions,
  isManagedSet: boolean,
): RawDict {
  const { files } = setting.project;
  const shownPath = options.name ?? path;
  const owner = (): string => files.describe?.(path).owner ?? 'root';
  const modified = (): Moment => localTime(files.info(path).mtime);
  const managed = (): Raw => {
    // The setting may hold Jinja, with its braces doubled, but a file's name is only ever text.
    const file = (): string => (/[{}%'"\\]/.test(shownPath) ? '{{ template_path }}' : shownPath);
    const fields = { host: hostname, uid: owner, file };
    const text = str(setting.config('DEFAULT_MANAGED_STR') ?? 'Ansible managed');
    const timed = text.includes('%') ? strftime(text, modified()) : text;
    const filled = timed.replace(/\{\{|\}\}|\{(host|uid|file)\}/g, (braces, field?: keyof typeof fields) =>
      field ? fields[field]() : braces.charAt(0),
    );
    return authored(filled);
  };
  const variables = new Map<string, Raw>()
    .set('template_host', TEMPLATE_HOST)
    .set('template_path', shownPath)
    .set('template_fullpath', path)
    .set('template_destpath', options.destination ?? null)
    .set('template_uid', new Deferred(owner))
    .set('template_mtime', new Deferred(() => new PyDateTime(modified())))
    .set('template_run_date', RUN_DATE);
  return isManagedSet ? variables : variables.set('ansible_managed', new Deferred(managed));
}
