import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyError, FastifyInstance, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { TowlineError } from '#shared/source/error.ts';
import { failureLimit } from './access/guard.ts';
import { sendPage } from './dashboard/render.ts';
import { Refusal } from './refusal.ts';

const MAX_MESSAGE = 2000;
/** Otherwise a list of a million wrong items is a million errors, and takes a gigabyte. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

export function validator({
  schema,
  httpPart,
}: {
  schema: z.ZodType;
  httpPart?: string;
}): (given: unknown) => { value: unknown } | { error: Error } {
  let compiled: z.ZodType | undefined;
  return (given) => {
    compiled ??= z.compile(schema);
    const { data, error } = compiled.safeParse(given, FIRST_FAULT);
    const [issue] = error?.issues ?? [];
    if (!issue) return { value: data };
    const place = issue.path.join('.') || `The request's ${httpPart}`;
    return { error: new Refusal(400, `${place.slice(0, MAX_MESSAGE)}: ${issue.message}`) };
  };
}

function sizeOf(bytes: number): string {
  return bytes < 2 ** 20 ? `${bytes / 1024} KiB` : `${bytes / 2 ** 20} MiB`;
}

function asRefusal(error: FastifyError | TowlineError, { raw, routeOptions }: FastifyRequest): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof TowlineError) return new Refusal(400, error.message, error.hint);
  if (error === raw.errored) return new Refusal(400, 'The request was cut off');
  if (error.statusCode === 413)
    return new Refusal(413, `The body is larger than the limit of ${sizeOf(routeOptions.bodyLimit)}`);
  return error.statusCode && error.statusCode < 500
    ? new Refusal(error.statusCode, error.message.slice(0, MAX_MESSAGE))
    : undefined;
}

export function answerErrors(app: FastifyInstance): void {
  const limited = failureLimit();
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    const known = asRefusal(error, request);
    if (!known) request.log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    const { status, message, hint } = known
      ? limited(request, reply, known)
      : new Refusal(500, 'The server failed; its log tells why');
    const body = { error: message, hint };
    reply.code(status);
    return request.routeOptions.config.page
      ? sendPage(reply, 'error', { title: 'Error', ...body })
      : reply.type('application/json').send(body);
  });
  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ error: 'There is nothing at this address' }));
}

/** For what never became a request. Fastify's own answer hangs up before it has been sent. */
export function answerClientError({ code = '' }: NodeJS.ErrnoException, socket: Socket): void {
  if (!code.startsWith('HPE_')) return void socket.destroy();
  if (!socket.writable) return;
  const [status, error] =
    code === 'HPE_HEADER_OVERFLOW'
      ? [431, `The address and headers are larger than the limit of ${sizeOf(maxHeaderSize)}`]
      : [400, 'The request is cut off, or is not HTTP'];
  const body = JSON.stringify({ error });
  const headers = `connection: close\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
}
