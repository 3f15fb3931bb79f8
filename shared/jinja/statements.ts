import { limitItems } from '../python/limits.ts';
import { iterate, unpack } from '../python/sequences.ts';
import { bind } from '../python/signature.ts';
import { truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { tuple, Undefined, type Value } from '../values/value.ts';
import { type Evaluate, EXPRESSIONS } from './expressions.ts';
import { findTemplate, importModule, requireTemplate, runBlock, runTemplate } from './inheritance.ts';
import { Loop, Macro, Namespace } from './objects.ts';
import { Output } from './output.ts';
import { deeper, type Lineage, type Run, type Scope } from './scope.ts';
import { type Body, type Expression, type NodeOf, type Statement, type Target, walk } from './tree.ts';

type Assign = (scope: Scope, value: Value) => void;

function compile(node: Expression): Evaluate {
  return EXPRESSIONS.compile(node);
}

function compileTarget(target: Target): Assign {
  if (target.kind === 'unpacking') {
    const parts = target.targets.map(compileTarget);
    return (scope, value) => {
      for (const [index, item] of unpack(value, parts.length).entries()) parts[index]?.(scope, item);
    };
  }
  const { name, member } = target;
  if (member === undefined) return (scope, value) => scope.names.set(name, value);
  return (scope, value) => {
    const owner = scope.local(name);
    if (!(owner instanceof Namespace)) {
      throw new TowlineError(`'${name}' is not a namespace`, { hint: `Start with {% set ${name} = namespace() %}.` });
    }
    owner.members.set(member, value);
  };
}

function captured(scope: Scope, run: Run): Value {
  const output = new Output(scope.unit.rendering.placeholder);
  run(scope, output);
  return output.result();
}

export function compileCapture(node: NodeOf<'capture'>): Evaluate {
  const body = compileBody(node.body);
  return (scope) => captured(scope.inner(), body);
}

/** A macro takes extra arguments only if its body names `varargs`, `kwargs` or `caller`. */
export function compileMacro(node: NodeOf<'macro'>): Evaluate {
  const used = new Set<string>();
  walk(node.body, (inner) => inner.kind !== 'name' || used.add(inner.name));
  const names = node.parameters.map(({ name }) => name);
  const fallbacks = node.parameters.map(({ fallback }) => fallback && compile(fallback));
  const all = used.has('caller') && !names.includes('caller') ? [...names, 'caller'] : names;
  const signature = all.map((name) => `${name}?`);
  if (used.has('varargs')) signature.splice(names.length, 1, '*');
  if (used.has('kwargs') || (used.has('varargs') && all !== names)) signature.push('**');
  const body = compileBody(node.body);
  return (home) =>
    new Macro(node.name, names, (args, given) => {
      const { named, rest, keywords } = bind(`the macro ${node.name}`, signature, args, given);
      const scope = home.inner();
      for (const [index, name] of all.entries()) {
        let value = named[index] === undefined ? keywords.get(name) : named[index];
        if (value === undefined) value = fallbacks[index]?.(scope);
        scope.names.set(
          name,
          value === undefined ? new Undefined(`the macro ${node.name} was not given '${name}'`) : value,
        );
      }
      if (used.has('varargs')) scope.names.set('varargs', tuple(rest));
      if (used.has('kwargs'))
        scope.names.set('kwargs', new Map([...keywords].filter(([key]) => !all.includes(String(key)))));
      return deeper(() => captured(scope, body));
    });
}

/** How `break` and `continue` reach their loop. In a loop's `else` there may be none, and then it is an error. */
class Jump extends TowlineError {
  constructor(readonly kind: 'break' | 'continue') {
    super(`this ${kind} is outside a loop`);
  }
}

function requireExtension(scope: Scope, tag: string, name: string): void {
  const loaded = scope.unit.rendering.templar.setting.config('DEFAULT_JINJA2_EXTENSIONS');
  if (Array.isArray(loaded) && loaded.includes(`jinja2.ext.${name}`)) return;
  throw new TowlineError(`unknown tag '${tag}'`, {
    hint: `It needs 'jinja2_extensions = jinja2.ext.${name}' in ansible.cfg.`,
  });
}

function compileFor(node: NodeOf<'for'>): Run {
  const [assign, itemsOf] = [compileTarget(node.target), compile(node.items)];
  const test = node.test && compile(node.test);
  const [body, otherwise] = [compileBody(node.body), compileBody(node.otherwise)];
  const turn = (scope: Scope, item: Value): Scope => {
    const inner = scope.inner();
    assign(inner, item);
    return inner;
  };
  const run = (scope: Scope, output: Output, source: Value, depth: number): void => {
    const recurse = (more: Value): Value =>
      deeper(() => captured(scope, (_, inner) => run(scope, inner, more, depth + 1)));
    const all = iterate(source);
    // A test may read a namespace that the body sets, so it runs turn by turn unless `loop` must look ahead.
    const items = test && looksAhead ? all.filter((item) => truthy(test(turn(scope, item)))) : all;
    const taken: Value[] | undefined = test && !looksAhead ? [] : undefined;
    const loop = new Loop(taken ?? items, depth, node.recursive ? recurse : undefined);
    // As in Jinja, `else` runs unless some turn reached its end.
    let completed = false;
    for (const item of items) {
      limitItems(items.length);
      const inner = turn(scope, item);
      if (taken && test && !truthy(test(inner))) continue;
      taken?.push(item);
      inner.names.set('loop', loop);
      try {
        body(inner, output);
        completed = true;
      } catch (error) {
        if (!(error instanceof Jump)) throw error;
        if (error.kind === 'break') break;
      }
      loop.index++;
    }
    if (!completed) otherwise(scope.inner(), output);
  };
  const looksAhead = test !== undefined && mayLookAhead(node.body);
  return (scope, output) => run(scope, output, itemsOf(scope), 0);
}

const BACKWARD = new Set(['index', 'index0', 'first', 'previtem', 'cycle', 'changed', 'depth', 'depth0']);

function mayLookAhead(body: Body): boolean {
  let found = false;
  walk(body, (node) => {
    found ||= node.kind === 'include' || (node.kind === 'name' && node.name === 'loop');
    return !(node.kind === 'attribute' && node.owner.kind === 'name' && BACKWARD.has(node.name));
  });
  return found;
}

function compileWith(node: NodeOf<'with'>): Run {
  const bindings = node.bindings.map(([target, value]) => [compileTarget(target), EXPRESSIONS.held(value)] as const);
  const body = compileBody(node.body);
  return (scope, output) => {
    const inner = scope.inner();
    for (const [assign, value] of bindings) assign(inner, value(scope));
    body(inner, output);
  };
}

function compileFileUse(node: NodeOf<'include' | 'import' | 'from' | 'extends'>): Run {
  const file = compile(node.file);
  switch (node.kind) {
    case 'include':
      return (scope, output) => {
        const loaded = (node.ignoreMissing ? findTemplate : requireTemplate)(scope, file(scope));
        if (!loaded || output.muted) return;
        const { rendering, seesVariables } = scope.unit;
        runTemplate(loaded, rendering, output, node.withContext && seesVariables, node.withContext ? scope : undefined);
      };
    case 'import':
      return (scope) => scope.names.set(node.alias, importModule(scope, file(scope), node.withContext));
    case 'from':
      return (scope) => {
        const module = importModule(scope, file(scope), node.withContext);
        for (const [name, alias] of node.names) {
          const value = module.attribute(name);
          const reason = `the imported template does not define '${name}'`;
          scope.names.set(alias, value === undefined ? new Undefined(reason, scope.position(node)) : value);
        }
      };
    case 'extends':
      return (scope, output) => {
        const lineage = scope.unit.lineage as Lineage;
        if (lineage.parent) throw new TowlineError('a template can extend only one other');
        lineage.parent = requireTemplate(scope, file(scope));
        output.muted = true;
      };
  }
}

function compileStatement(node: Statement): Run {
  switch (node.kind) {
    case 'text':
      return (_, output) => output.add(node.text);
    case 'output': {
      const evaluate = compile(node.value);
      return (scope, output) => {
        const value = output.muted ? null : evaluate(scope);
        if (typeof value !== 'object') output.add(value);
        else output.add(scope.unit.rendering.passed(value), () => scope.position(node));
      };
    }
    case 'if': {
      const [test, body, otherwise] = [compile(node.test), compileBody(node.body), compileBody(node.otherwise)];
      return (scope, output) => (truthy(test(scope)) ? body : otherwise)(scope, output);
    }
    case 'for':
      return compileFor(node);
    case 'set': {
      const [assign, value] = [compileTarget(node.target), EXPRESSIONS.held(node.value)];
      return (scope) => assign(scope, value(scope));
    }
    case 'do': {
      const value = compile(node.value);
      return (scope) => {
        requireExtension(scope, 'do', 'do');
        value(scope);
      };
    }
    case 'break':
    case 'continue':
      return (scope) => {
        requireExtension(scope, node.kind, 'loopcontrols');
        throw new Jump(node.kind);
      };
    case 'with':
      return compileWith(node);
    case 'block':
      return (scope, output) => {
        const lineage = scope.unit.lineage as Lineage;
        if (!output.muted) runBlock(lineage, node.name, 0, node.scoped ? scope : lineage.top, output);
      };
    default:
      return compileFileUse(node);
  }
}

export function compileBody(body: Body): Run {
  const steps = body.map(compileStatement);
  return (scope, output) => {
    let index = 0;
    try {
      for (; index < steps.length; index++) (steps[index] as Run)(scope, output);
    } catch (error) {
      const node = body[index] as Statement;
      throw scope.blame(error, node.kind === 'if' ? node.test : node);
    }
  };
}
