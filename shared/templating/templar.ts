import { evaluateExpression, evaluateNode, evaluateTemplate } from '../jinja/evaluate.ts';
import { finalize, type Placeholder, printed, type Use } from '../jinja/finalize.ts';
import { userError } from '../jinja/parse.ts';
import { HEADER, VALUE_SYNTAX } from '../jinja/syntax.ts';
import type { Expression } from '../jinja/tree.ts';
import type { OpenedFile } from '../project/project.ts';
import { placed, TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { readable } from '../values/absence.ts';
import { isLazy, LazyDict, lazyList } from '../values/lazy.ts';
import { settle } from '../values/settled.ts';
import {
  Deferred,
  type Dict,
  exists,
  OMIT,
  PyObject,
  type Raw,
  type RawDict,
  Secret,
  Sequence,
  Template,
  Undefined,
  type Value,
} from '../values/value.ts';
import { holds } from './condition.ts';
import { fileVariables, readTemplate, syntaxOf } from './files.ts';
import { runLookup } from './lookup.ts';
import type { RenderOptions, TemplateSetting, Variables } from './setting.ts';

export { UndefinedError, WithheldError } from '../values/absence.ts';

/** Evaluates templates against one set of variables. Lists and dicts with no template in them are shared, not copied. */
export class Templar {
  readonly variables: Variables;
  readonly setting: TemplateSetting;
  /** Set only while something is evaluated leniently. */
  readonly placeholder: Placeholder | undefined;
  private values: Map<string, Value> | undefined;
  private evaluating: Set<Template> | undefined;

  constructor(variables: Variables, setting: TemplateSetting, placeholder?: Placeholder) {
    this.variables = variables;
    this.setting = setting;
    this.placeholder = placeholder;
  }

  /** A variable's lazy value; nothing if there is no such variable. */
  find(name: string): Value | undefined {
    let value = this.values?.get(name);
    if (value !== undefined) return value;
    value = this.member(this.variables.get(name));
    this.values ??= new Map();
    if (value !== undefined) this.values.set(name, value);
    return value;
  }

  variable(name: string): Value {
    const value = this.find(name);
    return value === undefined ? new Undefined(`'${name}' is undefined`, undefined, name) : value;
  }

  /** Evaluates the top level. A list's or dict's members are evaluated when they are read. */
  resolve(raw: Raw): Value {
    if (typeof raw !== 'object' || raw === null) return raw;
    if (raw instanceof Template) return this.template(raw);
    if (raw instanceof PyObject) return readable(raw);
    if (raw instanceof Deferred) {
      const value = this.member(raw);
      return value === undefined ? new Undefined('this value is undefined') : value;
    }
    if (raw instanceof Secret) {
      const opened = raw.open();
      this.setting.onSecret(opened);
      return this.resolve(opened);
    }
    if (raw instanceof Sequence || isLazy(raw) || settle(raw)) return raw as Value;
    const container: Raw[] | RawDict = raw;
    return Array.isArray(container) ? lazyList(container, (item) => this.resolve(item)) : this.lazyDict(container);
  }

  /** Plain data all the way down. It may be shared, so never change it. */
  finalize(raw: Raw, use?: Use): Value {
    try {
      return finalize(this.resolve(raw), this.placeholder, use);
    } catch (error) {
      throw placed(userError(error), raw instanceof Template ? raw.at : undefined);
    }
  }

  /** A bare expression's lazy value, which may be Undefined. */
  expression(source: string, at?: Position): Value {
    return evaluateExpression(this, source, at, false);
  }

  /** The lazy value of one node of a parsed template, with no local names set. */
  evaluate(node: Expression): Value {
    return evaluateNode(this, node);
  }

  /** One item of a `when`, `until`, `changed_when`, `failed_when` or `that`. */
  condition(raw: Raw, at?: Position): boolean {
    try {
      return holds(this, raw, at);
    } catch (error) {
      throw placed(error, at);
    }
  }

  /** As `finalize`, but each undefined part becomes a note and a warning, as in a task's name. */
  lenient(raw: Raw): Value {
    return typeof raw === 'object' ? this.leniently((templar) => templar.finalize(raw)) : raw;
  }

  lenientExpression(source: string, at?: Position): Value {
    return this.leniently((templar) => templar.finalize(templar.expression(source, at)));
  }

  /** A template file's lazy value, which keeps its type if the file is one expression. */
  evaluateFile(path: string, options: RenderOptions = {}, file?: OpenedFile): Value {
    const source = readTemplate(this.setting, path, file);
    const syntax = syntaxOf(options);
    const marks = [syntax.variableStart, syntax.blockStart, syntax.commentStart];
    // Ansible leaves a file with no Jinja in it alone, line ends and all.
    if (!source.startsWith(HEADER) && !marks.some((mark) => source.includes(mark))) return source;
    const isManagedSet = this.variables.get('ansible_managed') !== undefined;
    const inner = this.with(fileVariables(this.setting, path, options, isManagedSet));
    return evaluateTemplate(inner, source, { file: path, line: 1, column: 1 }, syntax, path);
  }

  /** What the template module writes. `file` is its content, if the caller has read it. */
  renderFile(path: string, options?: RenderOptions, file?: OpenedFile): string {
    try {
      const value = this.evaluateFile(path, options, file);
      if (value === OMIT) throw new TowlineError('this template gives only omit, which cannot be written to a file');
      return value === null ? '' : printed(value, undefined);
    } catch (error) {
      throw placed(userError(error), { file: path, line: 1, column: 1 });
    }
  }

  with(extra: RawDict): Templar {
    const outer = this.variables;
    const variables: Variables = {
      get: (name) => (extra.has(name) ? extra.get(name) : outer.get(name)),
      names: () => new Set([...outer.names(), ...[...extra.keys()].map(String)]),
      origin: (name) => (extra.has(name) ? undefined : outer.origin?.(name)),
    };
    return new Templar(variables, this.setting, this.placeholder);
  }

  /** `lookup()`, or with `wantList` `query()` and a `with_*` loop. */
  lookup(name: string, terms: Value[], options: Dict, wantList: boolean): Value {
    return runLookup(this, name, terms, options, wantList);
  }

  private member(raw: Raw | undefined): Value | undefined {
    if (raw instanceof Deferred) return this.member(raw.get());
    return raw === undefined ? undefined : this.resolve(raw);
  }

  private template(template: Template): Value {
    this.evaluating ??= new Set();
    if (this.evaluating.has(template)) {
      throw new TowlineError('Recursive loop detected in template: this value needs itself', {
        at: template.at,
        hint: 'A variable cannot build on an earlier one of the same name. Rename one of them, or use set_fact.',
      });
    }
    this.evaluating.add(template);
    try {
      return evaluateTemplate(this, template.source, template.at, VALUE_SYNTAX, undefined);
    } finally {
      this.evaluating.delete(template);
    }
  }

  private lazyDict(raw: RawDict): Dict {
    return new LazyDict(
      () => [...raw.keys()].filter((key) => exists(raw.get(key))),
      (key) => this.member(raw.get(key)),
      (key) => exists(raw.get(key)),
    );
  }

  private leniently(run: (templar: Templar) => Value): Value {
    let count = 0;
    return run(
      new Templar(this.variables, this.setting, ({ reason, at }) => {
        this.setting.warn(reason, at);
        return `<< error ${++count} - ${reason} >>`;
      }),
    );
  }
}
