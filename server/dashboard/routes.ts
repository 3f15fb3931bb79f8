import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { hashOf } from '#shared/wire/content.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { fleetPage } from './fleet-page.ts';
import { hostPage } from './host-page.ts';
import { DASHBOARD_FOLDER } from './render.ts';
import { revisionPages } from './revision-pages.ts';
import { runPages } from './run-pages.ts';
import { sessionPages } from './session-pages.ts';

const TYPES: Readonly<Record<string, string>> = {
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

function assets(app: App): void {
  const folder = join(DASHBOARD_FOLDER, 'assets');
  for (const name of readdirSync(folder)) {
    const content = readFileSync(join(folder, name));
    const etag = `"${hashOf(content).slice(0, 16)}"`;
    const headers = { etag, 'cache-control': 'no-cache', 'content-type': `${TYPES[extname(name)]}; charset=utf-8` };
    app.get(`/assets/${name}`, { config: { access: 'open' } }, (request, reply) =>
      request.headers['if-none-match'] === etag ? reply.code(304).send() : reply.headers(headers).send(content),
    );
  }
}

export function dashboardRoutes(app: App, fleet: Fleet): void {
  for (const add of [assets, sessionPages, fleetPage, hostPage, runPages, revisionPages]) add(app, fleet);
}
