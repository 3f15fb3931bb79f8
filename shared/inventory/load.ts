import { dirname, extname, join } from 'node:path';
import type { Config } from '../config/config.ts';
import type { Project } from '../project/project.ts';
import { decodeSource } from '../project/text.ts';
import { parseJson } from '../python/json.ts';
import { compileRegex } from '../python/regex.ts';
import { messageOf, ParseError, TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { trust } from '../values/trust.ts';
import { isDict, type RawDict } from '../values/value.ts';
import { Graph } from './graph.ts';
import { readAddress } from './host-names.ts';
import { readIniInventory } from './ini.ts';
import { Inventory } from './inventory.ts';
import { concealVariablesFrom, readScriptInventory, readYamlInventory } from './structured.ts';

interface InventoryContext {
  readonly project: Project;
  readonly config: Config;
  /** Runs an inventory script and gives what it printed. Where there is none, a script is an error. */
  readonly runScript?: ((path: string, args: readonly string[]) => string) | undefined;
  warn(message: string, at?: Position): void;
}

const NEVER_SOURCES = /^(\.|(host_vars|group_vars|vars_plugins)$)/;
const MAX_DEPTH = 32;

function isIgnored(name: string, config: Config): boolean {
  return (
    NEVER_SOURCES.test(name) ||
    config.list('INVENTORY_IGNORE_EXTS').some((ending) => name.endsWith(ending)) ||
    config.list('INVENTORY_IGNORE_PATTERNS').some((pattern) => compileRegex(pattern).search(name))
  );
}

function readScript(graph: Graph, file: string, { runScript }: InventoryContext): void {
  const at = { file, line: 1, column: 1 };
  function ask(...args: string[]): RawDict {
    if (!runScript) throw new ParseError('an inventory script cannot run here', { at, hint: "Use 'towline publish'." });
    const printed = runScript(file, args).trim() || '{}';
    try {
      const answer = trust(parseJson(printed), at);
      if (isDict(answer)) return answer;
    } catch (error) {
      throw new ParseError(`with ${args[0]} this script printed invalid JSON: ${messageOf(error)}`, { at });
    }
    throw new ParseError(`with ${args[0]} this script must print a JSON object`, { at });
  }
  readScriptInventory(graph, ask('--list'), at, (host) => ask('--host', host));
}

/** A file with no extension may be either format. Its first entry tells: INI has no `name:` line. */
function looksLikeYaml(text: string): boolean {
  const first = /^[ \t]*([^\s#;].*)/m.exec(text)?.[1] ?? '';
  return /^(---|\{|[^\s=]+:(\s|$))/.test(first);
}

function readFile(graph: Graph, file: string, context: InventoryContext): void {
  const { project, config } = context;
  const at = { file, line: 1, column: 1 };
  const executable = project.files.info(file).mode & 0o111;
  if (executable && /^(#!|.ELF)/.test(project.files.read(file, 4).toString('latin1', 0, 4))) {
    readScript(graph, file, context);
    return;
  }
  const { content, encrypted } = project.readFile(file);
  const text = decodeSource(content, file);
  const extension = extname(file);
  if (extension === '.toml')
    throw new ParseError('TOML inventories are not supported', { at, hint: 'Use INI or YAML.' });
  if (text.startsWith('#!'))
    throw new ParseError('this inventory script is not executable', { at, hint: 'Run chmod +x on it.' });
  if ((!extension || config.list('YAML_FILENAME_EXTENSIONS').includes(extension)) && looksLikeYaml(text)) {
    const groups = project.readYaml(file) ?? new Map();
    if (!isDict(groups)) throw new ParseError('a YAML inventory must be a dict of groups', { at });
    readYamlInventory(graph, groups);
  } else readIniInventory(graph, text, file, context.warn);
  if (encrypted) concealVariablesFrom(graph, file);
}

function readPath(graph: Graph, path: string, context: InventoryContext, depth: number): void {
  const { files } = context.project;
  if (depth > MAX_DEPTH) throw new ParseError(`${path} is more than ${MAX_DEPTH} folders deep`);
  if (files.kind(path) === 'directory') {
    const names = files.list(path).filter((name) => !isIgnored(name, context.config));
    for (const name of names) readPath(graph, join(path, name), context, depth + 1);
  } else {
    graph.sourceVariables = { inventory_file: path, inventory_dir: dirname(path) };
    readFile(graph, path, context);
  }
}

function readHostList(graph: Graph, list: string): void {
  graph.sourceVariables = { inventory_file: list, inventory_dir: null };
  for (const entry of list.split(',').map((each) => each.trim())) {
    const { name, port } = readAddress(entry) ?? { name: entry };
    if (name && !graph.hosts.has(name)) graph.addHost(name, graph.ungrouped, port);
  }
}

/** Each source is the absolute path of a file or folder, or a list of hosts with a comma in it. */
export function loadInventory(sources: readonly string[], context: InventoryContext): Inventory {
  const { project, config, warn } = context;
  const renames = ['always', 'silently'].includes(config.text('TRANSFORM_INVALID_GROUP_CHARS') ?? '');
  const groupName = (name: string): string => (renames ? name.replace(/^\d|[^\p{L}\p{N}_]/gu, '_') : name);
  const graph = new Graph({ mergesDicts: config.mergesDicts, groupName });
  const folders: string[] = [];
  let found = false;
  for (const source of sources) {
    const kind = source.startsWith('/') ? project.files.kind(source) : undefined;
    if (kind) {
      readPath(graph, source, context, 0);
      folders.push(kind === 'directory' ? source : dirname(source));
    } else if (source.includes(',')) readHostList(graph, source);
    else {
      const message = `the inventory ${source} does not exist`;
      if (config.flag('INVENTORY_ANY_UNPARSED_IS_FAILED')) throw new TowlineError(message);
      if (source !== '/etc/ansible/hosts') warn(message);
      continue;
    }
    found = true;
  }
  if (!found && config.flag('INVENTORY_UNPARSED_IS_FAILED')) throw new TowlineError('there is no inventory');
  if (!found && config.flag('INVENTORY_UNPARSED_WARNING') && config.flag('LOCALHOST_WARNING'))
    warn('there is no inventory, so the only host is localhost');
  graph.sourceVariables = {};
  graph.settle();
  return new Inventory(graph, { project, config, warn, folders, sources });
}
