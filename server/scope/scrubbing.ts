import type * as Yaml from 'yaml';
import { CONNECTION_SECRET } from '#shared/scope/refusals.ts';
import { hashOf } from '#shared/wire/content.ts';
import { parseDocuments } from '#shared/yaml/documents.ts';

/** A vault's lines spell hexadecimal text in hexadecimal. A shorter one is the last, and has neither salt nor HMAC. */
const VAULT_LINE = /[\da]{32,}/gi;

/** Text of the same length, which tells vaults apart and gives nothing to try passwords on. */
function standIn(line: string): string {
  return ''.padEnd(line.length, hashOf(line));
}

/** A `!vault` value as `scrubbed` leaves it. */
export function scrubbedVault(vaultText: string): string {
  return vaultText.replace(VAULT_LINE, standIn);
}

export function namesConnectionSecret(text: string): boolean {
  return (text.match(/\bansible_\w+/g) ?? []).some((word) => CONNECTION_SECRET.test(word));
}

/**
 * A file of plays or tasks without its connection passwords and the ciphertext of its `!vault` values, those in comments
 * too. All else stays on its line. The file must be one that loads.
 */
export function scrubbed(source: string): string {
  const text = source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const { yaml, documents } = parseDocuments(text, Number.POSITIVE_INFINITY, () => undefined as never);
  const keyOf = (node: unknown): string => (yaml.isPair(node) && yaml.isScalar(node.key) ? String(node.key.value) : '');
  const data = new Set<string>();
  const pieces: string[] = [];
  let done = 0;
  yaml.visit(documents[0] ?? null, {
    Scalar(side, { tag, range }, above) {
      const [start, end] = range as Yaml.Range;
      const key = side === 'value' ? keyOf(above.at(-1)) : '';
      if (tag?.startsWith('!vault') || key === '__ansible_vault') return;
      const isVariable = keyOf(above.at(-3)) === 'vars' || /^(roles|dependencies)$/.test(keyOf(above.at(-4)));
      if (isVariable && CONNECTION_SECRET.test(key) && end > start) {
        // A host that reads a vault that it was not sent fails, where an empty text would pass unnoticed.
        pieces.push(
          text.slice(done, start),
          tag ? '""' : `!vault "${key}"`,
          text.slice(start, end).replace(/[^\n]/g, ''),
        );
        done = end;
      } else for (const line of text.slice(start, end).match(VAULT_LINE) ?? []) data.add(line);
    },
  });
  return [...pieces, text.slice(done)].join('').replace(VAULT_LINE, (line) => (data.has(line) ? line : standIn(line)));
}
