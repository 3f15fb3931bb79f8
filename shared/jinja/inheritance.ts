import { repr, str } from '../python/repr.ts';
import { PyFunction } from '../python/signature.ts';
import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { Undefined, type Value } from '../values/value.ts';
import { Facade, Module } from './objects.ts';
import { Output } from './output.ts';
import { deeper, type Lineage, type Loaded, type Rendering, Scope } from './scope.ts';
import { run } from './statements.ts';

/** Runs a template, and then each one that it extends. Gives its top-level names. */
export function runTemplate(
  loaded: Loaded,
  rendering: Rendering,
  output: Output,
  seesVariables: boolean,
  outer?: Scope,
): Scope {
  const top = new Scope({ rendering, text: loaded.template.text, at: loaded.at, seesVariables }, outer);
  runDescendant(loaded, top, { blocks: new Map(), top, parent: undefined }, output, outer);
  return top;
}

function runDescendant({ template }: Loaded, scope: Scope, lineage: Lineage, output: Output, outer?: Scope): void {
  const { unit } = scope;
  unit.lineage = lineage;
  for (const block of template.blocks) {
    lineage.blocks.set(block.name, [...(lineage.blocks.get(block.name) ?? []), { block, unit }]);
  }
  deeper(() => {
    run(template.tree, scope, output);
    const { parent, top } = lineage;
    if (!parent) return;
    lineage.parent = undefined;
    output.muted = false;
    const next = new Scope({ ...unit, text: parent.template.text, at: parent.at }, outer, top.names);
    runDescendant(parent, next, lineage, output, outer);
  });
}

/** The first of one or more names that is a file. */
export function findTemplate(scope: Scope, names: Value): Loaded | undefined {
  for (const name of Array.isArray(names) ? names : [defined(names)]) {
    const loaded = name instanceof Undefined ? undefined : scope.unit.rendering.load(str(name));
    if (loaded) return loaded;
  }
  return undefined;
}

export function requireTemplate(scope: Scope, names: Value): Loaded {
  const loaded = findTemplate(scope, names);
  if (loaded) return loaded;
  throw new TowlineError(`the template ${repr(names)} was not found`, {
    hint: 'It is sought in the templates folders of the role and the playbook, and beside the first template.',
  });
}

export function importModule(scope: Scope, name: Value, withContext: boolean): Module {
  const { unit } = scope;
  const output = new Output(unit.rendering.placeholder);
  const outer = withContext ? new Scope(unit, undefined, new Map(scope.entries())) : undefined;
  const top = runTemplate(
    requireTemplate(scope, name),
    unit.rendering,
    output,
    withContext && unit.seesVariables,
    outer,
  );
  return new Module(top.names, output.result());
}

function blockFunction(lineage: Lineage, name: string, level: number, outer: Scope): Value | undefined {
  if (!lineage.blocks.get(name)?.[level]) return undefined;
  return new PyFunction(name, [], () => {
    const output = new Output(outer.unit.rendering.placeholder);
    runBlock(lineage, name, level, outer, output);
    return output.result();
  });
}

/** Level 0 is the definition that won; `super()` is the next. */
export function runBlock(lineage: Lineage, name: string, level: number, outer: Scope, output: Output): void {
  const definition = lineage.blocks.get(name)?.[level];
  if (!definition) return;
  const { block, unit } = definition;
  if (block.required && level === 0) throw new TowlineError(`the block ${name} is required, and no template fills it`);
  const scope = new Scope(unit, outer);
  const parent = blockFunction(lineage, name, level + 1, outer);
  scope.names.set('super', parent ?? new Undefined(`the block ${name} has no parent block`));
  deeper(() => run(block.body, scope, output));
}

/** `self`, whose attributes are the template's blocks. */
export function selfReference({ unit: { lineage } }: Scope): Value | undefined {
  return lineage && new Facade('TemplateReference', (name) => blockFunction(lineage, name, 0, lineage.top));
}
