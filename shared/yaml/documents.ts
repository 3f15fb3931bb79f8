import type * as Yaml from 'yaml';

/** The parts of the pinned library's lexer that `lenientLexer` relies on. */
interface LexerInside {
  indentNext: number;
  parseQuotedScalar(): Generator<string, string>;
  parseFlowCollection(): Generator<string, string>;
}

/** Ansible's parser takes quoted text and bracketed collections at any indentation, and real roles depend on it. */
function lenientLexer(yaml: typeof Yaml): Yaml.Lexer {
  const lexer = new yaml.Lexer();
  const inside = lexer as unknown as LexerInside;
  for (const method of ['parseQuotedScalar', 'parseFlowCollection'] as const) {
    const strict = inside[method];
    inside[method] = function* () {
      const { indentNext } = inside;
      inside.indentNext = 0;
      const next = yield* strict.call(inside);
      inside.indentNext = indentNext;
      return next;
    };
  }
  return lexer;
}

interface Documents {
  readonly yaml: typeof Yaml;
  readonly documents: Yaml.Document.Parsed[];
}

/** Syntax only: each scalar stays text. `onTooDeep` gets the offset at which nesting passed `maxDepth`. */
export function parseDocuments(text: string, maxDepth: number, onTooDeep: (offset: number) => never): Documents {
  const yaml: typeof Yaml = require('yaml');
  const parser = new yaml.Parser();
  function* tokens(): Generator<Yaml.CST.Token> {
    for (const lexeme of lenientLexer(yaml).lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > maxDepth + 2) onTooDeep(parser.offset);
    }
    yield* parser.end();
  }
  const composer = new yaml.Composer({
    schema: 'failsafe',
    uniqueKeys: false,
    resolveKnownTags: false,
    merge: false,
    keepSourceTokens: true,
  });
  return { yaml, documents: [...composer.compose(tokens(), true, text.length)] };
}
