import * as z from 'zod';
import { hashOf } from '#shared/wire/content.ts';
import { parseJoinString } from '#shared/wire/enrolment.ts';
import { Hash } from '#shared/wire/fields.ts';
import { INSTALL_ROUTES } from '#shared/wire/release.ts';
import { bearerOf } from '../access/guard.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { callerOf } from '../hosts/caller.ts';
import { Refusal } from '../refusal.ts';
import { Releases } from './releases.ts';
import { installScript } from './script.ts';

/** One that is used up still counts until it expires, so that the same line can mend a half-done install. */
async function isInvited({ store }: Fleet, joinString: string): Promise<boolean> {
  let secret: string;
  try {
    ({ secret } = parseJoinString(joinString));
  } catch {
    return false;
  }
  const query = store.db.selectFrom('invitations').select('id').where('secret', '=', hashOf(secret));
  return (await query.where('expires_at', '>', Date.now()).executeTakeFirst()) !== undefined;
}

/** The one-line install, and the agents' upgrades. */
export function installRoutes(app: App, fleet: Fleet): void {
  const releases = new Releases(fleet.folder);

  app.get(INSTALL_ROUTES.script, { config: { access: 'open' } }, async (_request, reply) =>
    reply.type('text/x-shellscript').send(await installScript(fleet, releases)),
  );

  app.get(
    `${INSTALL_ROUTES.files}/:hash`,
    {
      // The guard knows agents, and this is also for a host that is about to become one.
      config: { access: 'open' },
      schema: { params: z.object({ hash: Hash }) },
      async onRequest(request) {
        const bearer = bearerOf(request);
        if ((await isInvited(fleet, bearer)) || (await callerOf(fleet, bearer))) return;
        throw new Refusal(401, "This needs a join string or an agent's credential");
      },
    },
    async ({ params }, reply) => {
      const file = await releases.open(params.hash);
      if (!file) throw new Refusal(404, 'That file is not in a release');
      return reply.type('application/octet-stream').header('content-length', file.size).send(file.stream);
    },
  );

  app.get(
    INSTALL_ROUTES.release,
    { config: { access: 'agent' }, schema: { querystring: z.object({ platform: z.string().max(40) }) } },
    async ({ query }) => fleet.keys.sign('upgrade', await releases.release(query.platform)),
  );
}
