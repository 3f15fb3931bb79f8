import type * as z from 'zod';
import type { Operator } from '../access/operators.ts';

export const API = '/api/v1';

/** How long the answer to a change may take, since the server may have whole projects to load first. */
export const CHANGE_SECONDS: number = 15 * 60;

interface Input {
  readonly params?: z.ZodType;
  readonly querystring?: z.ZodType;
  readonly body?: z.ZodType;
}

/** The options of one route of the operators' API, which also make its entry in the OpenAPI document. */
export function operation<Given extends Input, Answer extends z.ZodType>(
  access: Operator['role'],
  summary: string,
  input: Given,
  answer: Answer,
): {
  config: { access: Operator['role'] };
  schema: Given & { summary: string; description: string; response: { 200: Answer } };
} {
  const description = access === 'admin' ? 'Needs an admin token.' : 'Needs any operator token.';
  return { config: { access }, schema: { ...input, summary, description, response: { 200: answer } } };
}
