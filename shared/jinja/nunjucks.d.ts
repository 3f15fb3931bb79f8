/** The part of nunjucks' parser that we inherit. Its package's types leave the parser out. */
declare module 'nunjucks/src/parser.js' {
  type Token = import('./lexer.ts').Token;
  type Expression = import('./tree.ts').Expression;
  type Statement = import('./tree.ts').Statement;

  /** The nodes that inherited rules make. Their children are whatever our own rules gave. */
  export type MixedExpression =
    | Expression
    | { typename: 'And' | 'Or'; left: MixedExpression; right: MixedExpression }
    | { typename: 'Not' | 'Neg' | 'Pos'; lineno: number; target: MixedExpression };
  export type MixedStatement =
    | Statement
    | { typename: 'NodeList' | 'Output'; children: (MixedStatement | Expression)[] }
    | { typename: 'TemplateData'; lineno: number; value: string }
    | { typename: 'If'; lineno: number; cond: Expression; body: MixedStatement; else_: MixedStatement | null }
    | { typename: 'Extends'; lineno: number; template: Expression };

  class Parser {
    constructor(tokens: { tags: { VARIABLE_START: string } });
    protected breakOnBlocks: string[] | null;
    protected nextToken(): Token | undefined;
    protected peekToken(): Token | undefined;
    protected skip(type: Token['type']): boolean;
    protected skipValue(type: Token['type'], value: string): boolean;
    protected skipSymbol(name: string): boolean;
    protected fail(message: string): never;
    protected advanceAfterBlockEnd(name?: string): void;
    protected advanceAfterVariableEnd(): void;
    protected parseExpression(): Expression;
    protected parseOr(): MixedExpression;
    protected parseNot(): MixedExpression;
    protected parseIn(): MixedExpression;
    protected parseUnary(withoutFilters?: boolean): MixedExpression;
    protected parsePrimary(): Expression;
    protected parseFilter(input: MixedExpression): Expression;
    protected parseStatement(): MixedStatement | null;
    protected parseIf(): MixedStatement;
    protected parseExtends(): MixedStatement;
    protected parseWithContext(): boolean | null;
    protected parseUntilBlocks(...names: string[]): MixedStatement;
    protected parse(): MixedStatement;
  }

  const exported: { Parser: typeof Parser };
  export default exported;
}
