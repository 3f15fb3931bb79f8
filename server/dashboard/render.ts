import { join } from 'node:path';
import type { FastifyReply } from 'fastify';
import nunjucks from 'nunjucks';
import { PROGRAM_FOLDER } from '#shared/program.ts';
import { formatDuration } from '#shared/text/duration.ts';
import { printable } from '#shared/text/printable.ts';
import { csrfToken } from '../access/guard.ts';
import type { Fleet } from '../fleet.ts';
import { ago, describeRollout, notesOf } from '../queries/wording.ts';

/** The build copies `templates` and `assets` here. */
export const DASHBOARD_FOLDER: string = join(PROGRAM_FOLDER, 'dashboard');

export const OPEN = { access: 'open', page: true } as const;
export const SIGNED_IN = { access: 'read-only', page: true } as const;
export const ADMIN = { access: 'admin', page: true } as const;

const POLICY = [
  "default-src 'none'",
  ...['script-src', 'style-src', 'img-src', 'connect-src', 'form-action'].map((kind) => `${kind} 'self'`),
  "frame-ancestors 'none'",
  "base-uri 'none'",
].join('; ');

const DIFF_KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'hunk' };

function took(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds < 10 ? milliseconds.toFixed(1) : Math.round(milliseconds)} ms`;
  return milliseconds < 120_000 ? `${(milliseconds / 1000).toFixed(1)} s` : formatDuration(milliseconds / 1000);
}

/** `Intl` takes longer to load than a page does to render. */
export function count(number: number): string {
  return String(number).replace(/\B(?=(\d{3})+$)/g, ',');
}

const FILTERS = {
  ago,
  count,
  took,
  describeRollout,
  notes: notesOf,
  total: (tally: Record<string, number>): number => Object.values(tally).reduce((sum, each) => sum + each, 0),
  diffLines: (diff: string): { text: string; kind: string }[] =>
    diff
      .trimEnd()
      .split(/\r?\n/)
      .map((text) => ({ text, kind: DIFF_KINDS[text.charAt(0)] ?? '' })),
};

const templates = new nunjucks.Environment(new nunjucks.FileSystemLoader(join(DASHBOARD_FOLDER, 'templates')), {
  autoescape: true,
  trimBlocks: true,
  lstripBlocks: true,
});
for (const [name, filter] of Object.entries(FILTERS)) templates.addFilter(name, filter);

export function sendPage(
  reply: FastifyReply,
  template: string,
  context: { title: string; [key: string]: unknown },
): FastifyReply {
  return reply
    .type('text/html; charset=utf-8')
    .headers({
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    })
    .send(printable(templates.render(`${template}.njk`, context)));
}

/** A page for someone who has signed in. */
export function sendOperatorPage(
  fleet: Fleet,
  reply: FastifyReply,
  template: string,
  context: Parameters<typeof sendPage>[2],
): FastifyReply {
  const { request } = reply;
  const { name, role } = request.operator;
  const session = { operator: name, admin: role === 'admin', csrf: csrfToken(fleet, request), here: request.url };
  return sendPage(reply, template, { ...session, ...context });
}

/** A link within the dashboard, without the parameters that are not set. */
export function link(path: string, query: Readonly<Record<string, string | number | undefined>>): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value ? [[name, String(value)] as [string, string]] : [],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
