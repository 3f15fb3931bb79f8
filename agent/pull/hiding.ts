import { conceal, textsIn } from '#shared/text/conceal.ts';
import { isDict, type Raw, Secret } from '#shared/values/value.ts';
import { decodeTrusted } from '#shared/wire/codec.ts';
import type { Content } from '#shared/wire/content.ts';

/** A vault holds user names and ports too, and short ones stand in any output. */
const SHORTEST = 8;

function secretTexts(raw: Raw): string[] {
  if (raw instanceof Secret) return textsIn(raw.open());
  return isDict(raw) || Array.isArray(raw) ? [...raw.values()].flatMap(secretTexts) : [];
}

/** A text, and what base64 makes of its whole groups of three bytes at each offset. */
function spellings(text: string): string[] {
  const bytes = Buffer.from(text);
  const encoded = (skip: number): string =>
    bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString('base64');
  return [text, encoded(0), encoded(1), encoded(2)];
}

function sentTexts({ layers, run, peers, secrets }: Content, root: string): string[] {
  const encoded = [...layers, ...run.extraVariables, ...peers].map(({ values }) => values);
  return [
    ...[...encoded, ...Object.values(secrets.variableFiles)].flatMap((each) => secretTexts(decodeTrusted(each, root))),
    ...Object.values(secrets.inline),
    ...Object.values(secrets.env).flatMap((value) => value ?? []),
    ...Object.values(secrets.passwords).map((stored) => stored.replace(/ (salt|ident)=.*/s, '')),
  ];
}

/** For text from a task that names no secret and finds one on the host, as a failing `nginx -t` or a `slurp` does. */
export function secretHider(content: Content, root: string): (text: string) => string {
  let known: string[] | undefined;
  return (text) => {
    known ??= [...new Set(sentTexts(content, root).flatMap((each) => each.split('\n').map((line) => line.trim())))]
      .filter((line) => line.length >= SHORTEST)
      .flatMap(spellings);
    return conceal(
      text,
      known.filter((each) => text.includes(each)),
    );
  };
}
