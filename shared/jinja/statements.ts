import { limitItems } from '../python/limits.ts';
import { iterate, unpack } from '../python/sequences.ts';
import { bind } from '../python/signature.ts';
import { truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { tuple, Undefined, type Value } from '../values/value.ts';
import { evaluate, held } from './expressions.ts';
import { findTemplate, importModule, requireTemplate, runBlock, runTemplate } from './inheritance.ts';
import { Loop, Macro, Namespace } from './objects.ts';
import { Output } from './output.ts';
import { deeper, type Lineage, type Scope } from './scope.ts';
import { type Body, type NodeOf, type Statement, type Target, walk } from './tree.ts';

function assign(target: Target, scope: Scope, value: Value): void {
  if (target.kind === 'unpacking') {
    const items = unpack(value, target.targets.length);
    for (const [index, part] of target.targets.entries()) assign(part, scope, items[index] as Value);
  } else if (target.member === undefined) scope.names.set(target.name, value);
  else {
    const { name, member } = target;
    const owner = scope.local(name);
    if (!(owner instanceof Namespace)) {
      throw new TowlineError(`'${name}' is not a namespace`, { hint: `Start with {% set ${name} = namespace() %}.` });
    }
    owner.members.set(member, value);
  }
}

/** What some statements print. */
export function captured(body: Body, scope: Scope): Value {
  const output = new Output(scope.unit.rendering.placeholder);
  run(body, scope, output);
  return output.result();
}

export function defineMacro(node: NodeOf<'macro'>, home: Scope): Macro {
  const { parameters, extras } = node;
  const names = parameters.map(({ name }) => name);
  const all = extras.includes('caller') && !names.includes('caller') ? [...names, 'caller'] : names;
  const signature = all.map((name) => `${name}?`);
  if (extras.includes('varargs')) signature.splice(names.length, 1, '*');
  if (extras.includes('kwargs') || (extras.includes('varargs') && all !== names)) signature.push('**');
  return new Macro(node.name, names, (args, given) => {
    const { named, rest, keywords } = bind(`the macro ${node.name}`, signature, args, given);
    const scope = home.inner();
    all.forEach((name, index) => {
      const fallback = parameters[index]?.fallback;
      let value = named[index] === undefined ? keywords.get(name) : named[index];
      if (value === undefined && fallback) value = evaluate(fallback, scope);
      if (value === undefined) value = new Undefined(`the macro ${node.name} was not given '${name}'`);
      scope.names.set(name, value);
    });
    if (extras.includes('varargs')) scope.names.set('varargs', tuple(rest));
    if (extras.includes('kwargs')) {
      scope.names.set('kwargs', new Map([...keywords].filter(([key]) => !all.includes(String(key)))));
    }
    return deeper(() => captured(node.body, scope));
  });
}

/** How `break` and `continue` reach their loop. In a loop's `else` there may be none, and then it is an error. */
class Jump extends TowlineError {
  readonly kind: 'break' | 'continue';

  constructor(kind: 'break' | 'continue') {
    super(`this ${kind} is outside a loop`);
    this.kind = kind;
  }
}

function requireExtension(scope: Scope, tag: string, name: string): void {
  const loaded = scope.unit.rendering.templar.setting.config('DEFAULT_JINJA2_EXTENSIONS');
  if (Array.isArray(loaded) && loaded.includes(`jinja2.ext.${name}`)) return;
  throw new TowlineError(`unknown tag '${tag}'`, {
    hint: `It needs 'jinja2_extensions = jinja2.ext.${name}' in ansible.cfg.`,
  });
}

function turn({ target }: NodeOf<'for'>, scope: Scope, item: Value): Scope {
  const inner = scope.inner();
  assign(target, inner, item);
  return inner;
}

function runFor(node: NodeOf<'for'>, scope: Scope, output: Output, source: Value, depth: number): void {
  const { test, body } = node;
  const recurse = (more: Value): Value => {
    const inner = new Output(scope.unit.rendering.placeholder);
    deeper(() => runFor(node, scope, inner, more, depth + 1));
    return inner.result();
  };
  const all = iterate(source);
  // A test may read a namespace that the body sets, so it runs turn by turn unless `loop` must look ahead.
  const looksAhead = test !== undefined && mayLookAhead(body);
  const items = looksAhead ? all.filter((item) => truthy(evaluate(test, turn(node, scope, item)))) : all;
  const taken: Value[] | undefined = test && !looksAhead ? [] : undefined;
  const loop = new Loop(taken ?? items, depth, node.recursive ? recurse : undefined);
  // As in Jinja, `else` runs unless some turn reached its end.
  let completed = false;
  for (const item of items) {
    limitItems(items.length);
    const inner = turn(node, scope, item);
    if (taken && test && !truthy(evaluate(test, inner))) continue;
    taken?.push(item);
    inner.names.set('loop', loop);
    try {
      run(body, inner, output);
      completed = true;
    } catch (error) {
      if (!(error instanceof Jump)) throw error;
      if (error.kind === 'break') break;
    }
    loop.index++;
  }
  if (!completed) run(node.otherwise, scope.inner(), output);
}

const BACKWARD = new Set(['index', 'index0', 'first', 'previtem', 'cycle', 'changed', 'depth', 'depth0']);

const lookingAhead = new WeakMap<Body, boolean>();

function mayLookAhead(body: Body): boolean {
  if (!lookingAhead.has(body)) {
    lookingAhead.set(body, false);
    walk(body, (node) => {
      if (node.kind === 'include' || (node.kind === 'name' && node.name === 'loop')) lookingAhead.set(body, true);
      return !(node.kind === 'attribute' && node.owner.kind === 'name' && BACKWARD.has(node.name));
    });
  }
  return lookingAhead.get(body) === true;
}

function useFile(node: NodeOf<'include' | 'import' | 'from' | 'extends'>, scope: Scope, output: Output): void {
  const file = evaluate(node.file, scope);
  if (node.kind === 'include') {
    const loaded = (node.ignoreMissing ? findTemplate : requireTemplate)(scope, file);
    if (!loaded || output.muted) return;
    const { rendering, seesVariables } = scope.unit;
    runTemplate(loaded, rendering, output, node.withContext && seesVariables, node.withContext ? scope : undefined);
  } else if (node.kind === 'import') scope.names.set(node.alias, importModule(scope, file, node.withContext));
  else if (node.kind === 'from') {
    const module = importModule(scope, file, node.withContext);
    for (const [name, alias] of node.names) {
      const value = module.attribute(name);
      const reason = `the imported template does not define '${name}'`;
      scope.names.set(alias, value === undefined ? new Undefined(reason, scope.position(node)) : value);
    }
  } else {
    const lineage = scope.unit.lineage as Lineage;
    if (lineage.parent) throw new TowlineError('a template can extend only one other');
    lineage.parent = requireTemplate(scope, file);
    output.muted = true;
  }
}

export function run(body: Body, scope: Scope, output: Output): void {
  for (let index = 0; index < body.length; index++) {
    const node = body[index] as Statement;
    try {
      switch (node.kind) {
        case 'text':
          output.write(node.text);
          break;
        case 'output':
          if (!output.muted) output.add(evaluate(node.value, scope), scope, node);
          break;
        case 'if':
          run(truthy(evaluate(node.test, scope)) ? node.body : node.otherwise, scope, output);
          break;
        case 'for':
          runFor(node, scope, output, evaluate(node.items, scope), 0);
          break;
        case 'set':
          assign(node.target, scope, held(node.value, scope));
          break;
        case 'do':
          requireExtension(scope, 'do', 'do');
          evaluate(node.value, scope);
          break;
        case 'break':
        case 'continue':
          requireExtension(scope, node.kind, 'loopcontrols');
          throw new Jump(node.kind);
        case 'with': {
          const inner = scope.inner();
          for (const [target, value] of node.bindings) assign(target, inner, held(value, scope));
          run(node.body, inner, output);
          break;
        }
        case 'block': {
          const lineage = scope.unit.lineage as Lineage;
          if (!output.muted) runBlock(lineage, node.name, 0, node.scoped ? scope : lineage.top, output);
          break;
        }
        default:
          useFile(node, scope, output);
      }
    } catch (error) {
      throw scope.blame(error, node.kind === 'if' ? node.test : node);
    }
  }
}
