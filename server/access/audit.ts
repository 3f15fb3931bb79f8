import { printable } from '#shared/text/printable.ts';
import type { Database } from '../store/tables.ts';

/** Call it in the write that does the deed, so that neither is stored without the other. */
export async function audit(db: Database, actor: string, action: string, subject: string, detail = ''): Promise<void> {
  await db
    .insertInto('audit')
    .values({ at: Date.now(), actor, action, subject: printable(subject), detail: printable(detail) })
    .execute();
}

const SHOWN_NAMES = 20;

export function listNames(names: readonly string[]): string {
  const more = names.length - SHOWN_NAMES;
  return names.slice(0, SHOWN_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
