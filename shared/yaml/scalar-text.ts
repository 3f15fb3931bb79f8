import type * as Yaml from 'yaml';

const HEADER = /[|>]([-+]?)(\d?)([-+]?)[^\n]*\n?(?=(?: *\n)*( *))/y;
const FOLD = /(?<=^|\n)([^ \t\n][^\n]*)\n(\n*)(?=[^ \t\n])/g;

/** How far a block's lines are indented, and where they start. */
export function blockLayout(text: string, node: Yaml.Scalar.Parsed): { indent: number; start: number; chomp: string } {
  HEADER.lastIndex = node.range[0];
  const [, before = '', explicit, after = '', detected = ''] = HEADER.exec(text) as RegExpExecArray;
  // A block of blank lines has no text at any depth.
  const found = /[^\n]/.test(node.source) ? detected.length : text.length;
  const indent = explicit ? (node.srcToken as Yaml.CST.BlockScalar).indent + Number(explicit) : found;
  return { indent, start: HEADER.lastIndex, chomp: before + after };
}

/** The library ends a block with a line end even where the file does not, and drops closing lines that hold only spaces. */
function blockText(text: string, node: Yaml.Scalar.Parsed): string {
  const { indent, start, chomp } = blockLayout(text, node);
  if (indent === 0) return node.source;
  const line = new RegExp(` {${indent}}([^\\n]*\\n?)| *(\\n)`, 'y');
  line.lastIndex = start;
  let whole = '';
  for (let found = line.exec(text); found; found = line.exec(text)) whole += found[1] ?? found[2];
  let end = whole.length;
  while (whole[end - 1] === '\n') end--;
  const lines = whole.slice(0, end);
  const body =
    node.type === 'BLOCK_FOLDED' ? lines.replace(FOLD, (_, first, blanks) => first + (blanks || ' ')) : lines;
  return body + (chomp === '+' ? whole.slice(end) : chomp || !body ? '' : whole.slice(end, end + 1));
}

/** The library folds blank lines that follow an escaped line end, and YAML keeps them. */
function doubleQuotedText(yaml: typeof Yaml, node: Yaml.Scalar.Parsed): string {
  const token = node.srcToken as Yaml.CST.FlowScalar;
  if (!token.source.includes('\\\n')) return node.source;
  const source = token.source.replace(/\\(?:\n((?:[ \t]*\n)+)|.)/gs, (whole, blanks?: string) =>
    blanks ? `${blanks.replace(/[ \t]*\n/g, '\\n')}\\\n` : whole,
  );
  return yaml.CST.resolveAsScalar({ ...token, source }).value;
}

/** A scalar's text, as Ansible's parser gives it. */
export function scalarText(yaml: typeof Yaml, text: string, node: Yaml.Scalar.Parsed): string {
  if (node.type === 'QUOTE_DOUBLE') return doubleQuotedText(yaml, node);
  return node.type?.startsWith('BLOCK') ? blockText(text, node) : node.source;
}
