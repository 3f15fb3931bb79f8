import { equals } from '../python/compare.ts';
import { repr, str } from '../python/repr.ts';
import { PyFunction } from '../python/signature.ts';
import { TowlineError } from '../source/error.ts';
import { type Dict, PyObject, tuple, Undefined, type Value } from '../values/value.ts';

/** What `namespace()` gives: the one thing whose members `{% set %}` can assign. */
export class Namespace extends PyObject {
  readonly members: Dict;
  readonly typeName: string = 'Namespace';

  constructor(members: Dict) {
    super();
    this.members = members;
  }

  repr(): string {
    return `<Namespace ${repr(this.members)}>`;
  }

  override attribute(name: string): Value | undefined {
    return this.members.get(name);
  }
}

/** What `{% import %}` gives. */
export class Module extends PyObject {
  private readonly names: ReadonlyMap<string, Value>;
  private readonly printed: Value;
  readonly typeName: string = 'TemplateModule';

  constructor(names: ReadonlyMap<string, Value>, printed: Value) {
    super();
    this.names = names;
    this.printed = printed;
  }

  repr(): string {
    return str(this.printed ?? '');
  }

  override attribute(name: string): Value | undefined {
    return name.startsWith('_') ? undefined : this.names.get(name);
  }
}

/** An object whose attributes come from a function, such as `self` and a cycler. */
export class Facade extends PyObject {
  readonly typeName: string;
  override readonly attribute: (name: string) => Value | undefined;

  constructor(typeName: string, attribute: (name: string) => Value | undefined) {
    super();
    this.typeName = typeName;
    this.attribute = attribute;
  }

  repr(): string {
    return `<${this.typeName}>`;
  }
}

/** A macro. Unlike other functions it takes undefined arguments. */
export class Macro extends PyObject {
  private readonly name: string;
  private readonly parameters: readonly string[];
  override readonly call: (args: readonly Value[], keywords: Dict) => Value;
  readonly typeName: string = 'Macro';

  constructor(name: string, parameters: readonly string[], call: (args: readonly Value[], keywords: Dict) => Value) {
    super();
    this.name = name;
    this.parameters = parameters;
    this.call = call;
  }

  repr(): string {
    return `<Macro '${this.name}'>`;
  }

  override attribute(name: string): Value | undefined {
    return name === 'name' ? this.name : name === 'arguments' ? tuple(this.parameters) : undefined;
  }
}

/** The `loop` variable. */
export class Loop extends PyObject {
  private readonly all: readonly Value[];
  private readonly depth: number;
  private readonly recurse: ((items: Value) => Value) | undefined;
  readonly typeName: string = 'LoopContext';
  index = 0;
  private lastSeen: Value | undefined;

  constructor(all: readonly Value[], depth: number, recurse: ((items: Value) => Value) | undefined) {
    super();
    this.all = all;
    this.depth = depth;
    this.recurse = recurse;
  }

  repr(): string {
    return `<LoopContext ${this.index + 1}/${this.all.length}>`;
  }

  override call([items = null]: readonly Value[]): Value {
    if (!this.recurse) throw new TowlineError("only a loop that is marked 'recursive' can be called");
    return this.recurse(items);
  }

  private neighbour(index: number, which: string): Value {
    return index in this.all ? (this.all[index] as Value) : new Undefined(`there is no ${which} item`);
  }

  override attribute(name: string): Value | undefined {
    const { index, all } = this;
    switch (name) {
      case 'index':
        return BigInt(index + 1);
      case 'index0':
        return BigInt(index);
      case 'revindex':
        return BigInt(all.length - index);
      case 'revindex0':
        return BigInt(all.length - index - 1);
      case 'first':
        return index === 0;
      case 'last':
        return index === all.length - 1;
      case 'length':
        return BigInt(all.length);
      case 'depth':
        return BigInt(this.depth + 1);
      case 'depth0':
        return BigInt(this.depth);
      case 'previtem':
        return this.neighbour(index - 1, 'previous');
      case 'nextitem':
        return this.neighbour(index + 1, 'next');
      case 'cycle':
        return new PyFunction(
          name,
          ['first', '*'],
          ({ named, rest }) => [...named, ...rest][index % (rest.length + 1)] as Value,
        );
      case 'changed':
        return new PyFunction(name, ['*'], ({ rest }) => {
          const previous = this.lastSeen;
          this.lastSeen = [...rest];
          return previous === undefined || !equals(previous, this.lastSeen);
        });
      default:
        return undefined;
    }
  }
}
