import { sorted } from '../python/compare.ts';
import { PyDate } from '../python/datetime.ts';
import { limitCharacters, limitNesting } from '../python/limits.ts';
import { reprFloat } from '../python/repr.ts';
import { isNumber, typeName } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Dict, isDict, PyObject, type Scalar, type Value } from '../values/value.ts';
import { fittingStyle, HAS_BREAK, keepsEnd, type Spot, type Style, writeText } from './dump-text.ts';
import { Pen } from './pen.ts';
import { readPlain } from './scalars.ts';

/** PyYAML's options. */
interface DumpOptions {
  readonly indent?: number | undefined;
  /** A negative width never folds. */
  readonly width?: number | undefined;
  /** Brackets always or never. Without it, only around what holds nothing but scalars. */
  readonly flow?: boolean | undefined;
  readonly style?: Style | undefined;
  readonly sortKeys?: boolean | undefined;
  readonly canonical?: boolean | undefined;
  readonly explicitStart?: boolean | undefined;
  readonly explicitEnd?: boolean | undefined;
  readonly lineBreak?: string | undefined;
}

type Collection = Value[] | Dict;
const MAX_KEY_BYTES = 128;

function isCollection(value: Value): value is Collection {
  return Array.isArray(value) || isDict(value);
}

function floatText(value: number): string {
  return reprFloat(value)
    .replace(/^(-?\d+)e/, '$1.0e')
    .replace(/inf|nan/, '.$&');
}

function represent(value: Scalar | PyObject): [tag: string, text: string] {
  if (typeof value === 'string') return ['str', value];
  if (typeof value === 'number') return ['float', floatText(value)];
  if (value instanceof PyDate) return ['timestamp', value.str()];
  if (value instanceof PyObject) throw new TowlineError(`a ${typeName(defined(value))} cannot be written as YAML`);
  return [value === null ? 'null' : typeName(value), String(value)];
}

function readsAsText(text: string): boolean {
  try {
    return text !== '=' && text !== '<<' && typeof readPlain(text) === 'string';
  } catch {
    // It has the form of a date or a number, and is none.
    return false;
  }
}

/** A list or dict that is met again gets an anchor, numbered in the order of second meetings. */
function findAnchors(root: Value, entries: (collection: Collection) => readonly Value[]): Map<Collection, string> {
  const seen = new Set<Collection>();
  const anchors = new Map<Collection, string>();
  function visit(value: Value, depth: number): void {
    if (!isCollection(value) || anchors.has(value)) return;
    limitNesting(depth);
    if (seen.has(value)) anchors.set(value, `id${String(anchors.size + 1).padStart(3, '0')}`);
    else for (const member of seen.add(value) && entries(value)) visit(member, depth + 1);
  }
  visit(root, 0);
  return anchors;
}

class Dumper {
  private readonly options: DumpOptions;
  readonly pen: Pen;
  private readonly anchors: Map<Collection, string>;
  private readonly written = new Set<Collection>();
  openEnded = false;

  constructor(root: Value, options: DumpOptions) {
    this.options = options;
    const { indent = 2, width = 80, lineBreak = '\n' } = options;
    const step = indent >= 2 && indent <= 9 ? indent : 2;
    const breakText = ['\r', '\r\n'].includes(lineBreak) ? lineBreak : '\n';
    this.pen = new Pen(step, width < 0 ? Infinity : width <= step * 2 ? 80 : width, breakText);
    this.anchors = findAnchors(root, (each) => (isDict(each) ? this.entries(each).map(([, value]) => value) : each));
  }

  private entries(dict: Dict): [Scalar, Value][] {
    const keys = [...dict.keys()];
    const sortable = keys.every((key) => typeof key === 'string') || keys.every(isNumber);
    return this.options.sortKeys !== false && sortable ? sorted(dict, ([key]) => key) : [...dict];
  }

  private scalar(value: Scalar | PyObject, spot: Spot): void {
    const { canonical, style: usual = '' } = this.options;
    const [tag, text] = represent(value);
    const wanted = canonical ? '"' : usual || (tag === 'str' && !readsAsText(text) ? "'" : '');
    const style = fittingStyle(text, wanted, spot);
    if (canonical) this.pen.word(`!!${tag}`);
    else if (style && tag !== 'str') this.pen.word('!');
    writeText(this.pen, text, style, spot);
    if (style === '|' || style === '>') this.openEnded = keepsEnd(text);
    limitCharacters(this.pen.text.length);
  }

  private usesFlow(members: readonly Value[]): boolean {
    const { flow, style, canonical } = this.options;
    return canonical || members.length === 0 || (flow ?? (!style && !members.some(isCollection)));
  }

  /** `outer` is the enclosing margin, if there is one. A dict's list in block style is not indented. */
  node(value: Value, outer: number | undefined, inFlow: boolean, inDict = false): void {
    const { pen } = this;
    const margin = (outer ?? 0) + pen.step;
    if (!isCollection(value)) {
      this.scalar(value, { inFlow, isKey: false, margin });
      return;
    }
    const anchor = this.anchors.get(value);
    if (anchor) pen.word((this.written.has(value) ? '*' : '&') + anchor);
    if (this.written.has(value)) return;
    if (anchor) this.written.add(value);
    if (this.options.canonical) pen.word(isDict(value) ? '!!map' : '!!seq');
    if (inFlow || this.usesFlow([...value.values()])) this.flow(value, outer ?? 0);
    else if (isDict(value)) this.blockDict(value, outer === undefined ? 0 : margin);
    else this.blockList(value, outer === undefined ? 0 : inDict ? outer : margin);
  }

  private isSimpleKey(key: Scalar): boolean {
    const [, text] = represent(key);
    return !this.options.canonical && !HAS_BREAK.test(text) && Buffer.byteLength(text) <= MAX_KEY_BYTES;
  }

  private key(key: Scalar, margin: number, inFlow: boolean): boolean {
    const isKey = this.isSimpleKey(key);
    if (!isKey) this.pen.bullet('?');
    this.scalar(key, { inFlow, isKey, margin: margin + this.pen.step });
    if (isKey) this.pen.put(':');
    return isKey;
  }

  private blockList(list: Value[], margin: number): void {
    for (const item of list) {
      this.pen.indent(margin);
      this.pen.bullet('-');
      this.node(item, margin, false);
    }
  }

  private blockDict(dict: Dict, margin: number): void {
    for (const [key, value] of this.entries(dict)) {
      this.pen.indent(margin);
      const simple = this.key(key, margin, false);
      if (!simple) {
        this.pen.indent(margin);
        this.pen.bullet(':');
      }
      this.node(value, margin, false, simple);
    }
  }

  private flow(collection: Collection, outer: number): void {
    const { pen } = this;
    const { canonical } = this.options;
    const margin = outer + pen.step;
    const fold = (): void => {
      if (canonical || pen.isPastWidth) pen.indent(margin);
    };
    const entries = isDict(collection)
      ? this.entries(collection)
      : collection.map((item) => [undefined, item] as const);
    pen.open(isDict(collection) ? '{' : '[');
    for (const [index, [key, value]] of entries.entries()) {
      if (index > 0) pen.put(',');
      fold();
      if (key !== undefined && !this.key(key, margin, true)) {
        fold();
        pen.word(':');
      }
      this.node(value, margin, true);
    }
    if (canonical && entries.length > 0) {
      pen.put(',');
      pen.indent(outer);
    }
    pen.put(isDict(collection) ? '}' : ']');
  }
}

/** A YAML document, byte for byte as PyYAML writes it through libyaml. */
export function toYaml(value: Value, options: DumpOptions = {}): string {
  const dumper = new Dumper(value, options);
  const { pen } = dumper;
  if (options.explicitStart || options.canonical) pen.word('---');
  if (options.canonical) pen.indent(0);
  dumper.node(value, undefined, false);
  if (pen.column > 0) pen.newLine();
  if (options.explicitEnd || dumper.openEnded) {
    pen.put('...');
    pen.newLine();
  }
  return pen.text;
}
