import type * as Yaml from 'yaml';
import { ParseError } from '../source/error.ts';
import { authored } from '../values/value.ts';
import { parseDocuments } from './documents.ts';
import { blockLayout, scalarText } from './scalar-text.ts';
import type { DictTree, Kind, ListTree, Parsed, ScalarTree, Tree } from './tree.ts';

const MAX_DEPTH = 200;
/** How much aliases may add to a document, counting each node and each 64 characters as one. */
const MAX_ALIASED = 500_000;

const CORE = 'tag:yaml.org,2002:';
const SCALAR_TAGS: ReadonlyMap<string, Kind> = new Map([
  ['!vault', 'vault'],
  ['!vault-encrypted', 'vault'],
  [`${CORE}str`, 'text'],
  [`${CORE}python/unicode`, 'text'],
  ...(['int', 'float', 'bool', 'null', 'timestamp', 'binary'] as const).map((kind) => [CORE + kind, kind] as const),
]);
const COLLECTION_TAGS = ['!', '!unsafe', `${CORE}map`, `${CORE}seq`, `${CORE}python/dict`];
const QUOTE_IT = 'A value that starts with {{ is read as a dict, so quote it: "{{ name }}".';

/** Faults by YAML 1.2 that Ansible's parser lets pass. */
function isTolerated({ code, message }: Yaml.YAMLError): boolean {
  return (code === 'MISSING_CHAR' && message.startsWith('Comments must be separated')) || code === 'TAG_RESOLVE_FAILED';
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

interface Measured {
  readonly tree: Tree;
  readonly weight: number;
  readonly height: number;
}

class TreeBuilder {
  private readonly text: string;
  private readonly file: string;
  private readonly lineStarts: number[] = [0];
  private readonly anchors = new Map<string, Measured | 'open'>();
  private readonly duplicates: ScalarTree[] = [];
  private readonly json: boolean;
  private weight = 0;
  private aliased = 0;
  private deepest = 0;
  private yaml!: typeof Yaml;

  constructor(text: string, file: string) {
    this.text = text;
    this.file = file;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) this.lineStarts.push(end + 1);
    this.json = isJson(text);
  }

  documents(): Parsed[] {
    const control = /[^\P{Cc}\t\n\r\x85]/u.exec(this.text);
    if (control && !this.json) this.fail(control.index, 'YAML does not allow control characters');
    const { yaml, documents } = parseDocuments(this.text, MAX_DEPTH, (offset) => this.tooDeep(offset));
    this.yaml = yaml;
    return documents.map((document) => {
      const error = document.errors.find((each) => !isTolerated(each));
      if (error) this.syntaxError(error);
      this.anchors.clear();
      return { tree: this.node(document.contents, document.range[0], false, 0), duplicates: this.duplicates.splice(0) };
    });
  }

  private place(offset: number): [line: number, column: number] {
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.lineStarts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return [low + 1, offset - (this.lineStarts[low] as number) + 1];
  }

  private fail(offset: number, message: string, hint?: string): never {
    const [line, column] = this.place(offset);
    throw new ParseError(message, { at: { file: this.file, line, column }, hint });
  }

  private tooDeep(offset: number): never {
    this.fail(offset, `YAML is nested more than ${MAX_DEPTH} levels deep`);
  }

  private syntaxError({ code, message, pos: [offset] }: Yaml.YAMLError): never {
    const [number] = this.place(offset);
    const line = this.text.slice(this.lineStarts[number - 1], this.lineStarts[number]);
    const hints: [applies: boolean, hint: string][] = [
      [/(^\s*|[:-]\s+)\{[{%]/.test(line), QUOTE_IT],
      [/[\u00a0\u3000]/.test(line), 'This line has a no-break or wide space, which YAML takes for text.'],
      [line.startsWith('```'), 'Remove the Markdown fence.'],
      [/^ *\t/.test(line), 'Indent with spaces, not tabs.'],
      [code === 'BLOCK_AS_IMPLICIT_KEY', "Check the next line's indentation. If a value holds ': ', quote it."],
      [/[:-]\s+(["']).*\1\s*[^\s#]/.test(line), 'A value that starts with a quote must end with it. Quote all of it.'],
    ];
    // The library quotes the offending text after a colon, and that may be a password.
    const what = message.replace(/(?<=stream|characters|header|sequence):? .*/s, '');
    this.fail(offset, `invalid YAML: ${what}`, hints.find(([applies]) => applies)?.[1]);
  }

  private node(node: Yaml.ParsedNode | null, near: number, withinUnsafe: boolean, depth: number): Tree {
    if (!node) return [...this.place(near), 'plain', ''];
    if (this.yaml.isAlias(node)) return this.alias(node, depth);
    const [weight, deepest] = [this.weight++, this.deepest];
    this.deepest = depth;
    if (depth > MAX_DEPTH) this.tooDeep(node.range[0]);
    if (node.anchor && /[^\w-]/.test(node.anchor)) {
      this.fail(
        node.range[0],
        "an anchor's name is of letters, digits, - and _",
        'If this is text that starts with &, quote it.',
      );
    }
    if (node.anchor) this.anchors.set(node.anchor, 'open');
    const unsafe = withinUnsafe || node.tag === '!unsafe';
    const tree = this.yaml.isScalar(node) ? this.scalar(node, unsafe) : this.collection(node, unsafe, depth + 1);
    if (node.anchor)
      this.anchors.set(node.anchor, { tree, weight: this.weight - weight, height: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    return tree;
  }

  private alias({ source, range: [offset] }: Yaml.Alias.Parsed, depth: number): Tree {
    const target = this.anchors.get(source);
    if (!target)
      this.fail(offset, 'this alias has no anchor before it', 'If this is text that starts with *, quote it.');
    if (target === 'open') this.fail(offset, 'this alias refers to a value that holds it');
    this.weight += target.weight;
    this.aliased += target.weight;
    if (this.aliased > MAX_ALIASED) this.fail(offset, `aliases expand to more than ${MAX_ALIASED} values`);
    this.deepest = Math.max(this.deepest, depth + target.height);
    if (this.deepest > MAX_DEPTH) this.tooDeep(offset);
    return target.tree;
  }

  private scalar(node: Yaml.Scalar.Parsed, unsafe: boolean): ScalarTree {
    const [offset] = node.range;
    const text = scalarText(this.yaml, this.text, node);
    const [line, column] = this.place(offset);
    this.weight += text.length >> 6;
    const kind = this.scalarKind(node, unsafe);
    if (node.type === 'PLAIN' || !text.includes('{')) return [line, column, kind, text];
    if (node.type?.startsWith('QUOTE')) return [line, column, kind, text, [line, column + 1]];
    return [line, column, kind, text, [line + 1, blockLayout(this.text, node).indent + 1]];
  }

  private scalarKind({ tag, type, source, range }: Yaml.Scalar.Parsed, unsafe: boolean): Kind {
    if (this.json && type === 'PLAIN') return 'json';
    if (tag === '!' && type === 'PLAIN' && source === '') return 'text';
    const implicit = tag === '!' || tag === '!unsafe' || (!tag && type === 'PLAIN');
    const kind = implicit ? 'plain' : tag ? SCALAR_TAGS.get(tag) : 'text';
    if (!kind) this.fail(range[0], 'this YAML tag is not known', 'If this is text that starts with !, quote it.');
    return unsafe && (kind === 'plain' || kind === 'text') && authored(source) !== source ? 'unsafe' : kind;
  }

  private collection(node: Yaml.YAMLMap.Parsed | Yaml.YAMLSeq.Parsed, unsafe: boolean, depth: number): Tree {
    const [offset] = node.range;
    if (node.tag && !COLLECTION_TAGS.includes(node.tag))
      this.fail(offset, `the YAML tag ${node.tag} is not supported here`);
    if (this.yaml.isMap(node)) return this.dict(node as Yaml.YAMLMap.Parsed, unsafe, depth);
    const items = (node as Yaml.YAMLSeq.Parsed).items.map((item) => this.node(item, offset, unsafe, depth));
    return [...this.place(offset), 'list', items];
  }

  private dict(node: Yaml.YAMLMap.Parsed, unsafe: boolean, depth: number): DictTree {
    const [offset] = node.range;
    const merged: DictTree[3][] = [];
    const own: DictTree[3] = [];
    const seen = new Set<string>();
    for (const pair of node.items) {
      const start = pair.key?.range[0] ?? offset;
      const key = this.node(pair.key, start, unsafe, depth);
      if (key[2] === 'dict' && this.text.startsWith('{{', offset))
        this.fail(offset, 'invalid YAML: unquoted template', QUOTE_IT);
      if (key[2] === 'dict' || key[2] === 'list') this.fail(start, 'a list or dict cannot be a key');
      const value = this.node(pair.value, start, unsafe, depth);
      if (key[2] === 'plain' && key[3] === '<<') merged.push(...this.mergedBy(value, start));
      else {
        if (seen.has(key[3])) this.duplicates.push(key);
        seen.add(key[3]);
        own.push([key, value]);
      }
    }
    return [...this.place(offset), 'dict', merged.length > 0 ? [...merged.flat(), ...own] : own];
  }

  /** Of several dicts the first wins, so it comes last. */
  private mergedBy(value: Tree, offset: number): DictTree[3][] {
    const sources = value[2] === 'list' ? (value as ListTree)[3].toReversed() : [value];
    return sources.map((source) =>
      source[2] === 'dict' ? source[3] : this.fail(offset, 'the merge key << needs a dict or a list of dicts'),
    );
  }
}

/** Each document of a YAML or JSON text. */
export function parseYaml(text: string, file: string): Parsed[] {
  return new TreeBuilder(text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), file).documents();
}
