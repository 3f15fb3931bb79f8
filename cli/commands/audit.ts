import { Command } from 'commander';
import type { AuditEntry } from '#server/routes/shapes.ts';
import { connect } from '../operator/connection.ts';
import { addFormatOptions, type Column, type FormatFlags, positive, printList } from '../operator/tables.ts';

const COLUMNS = (['at', 'actor', 'action', 'subject', 'detail'] as const).map(
  (title): Column<AuditEntry> => ({ title, cell: (entry) => entry[title] }),
);

async function audit(flags: FormatFlags & { count: number }): Promise<void> {
  printList(
    await (await connect()).list<AuditEntry>('/audit', {}, flags.count),
    COLUMNS,
    flags,
    'Nothing has been done yet.',
  );
}

export default addFormatOptions(new Command('audit'))
  .description('List who published, paused, invited and revoked, newest first.')
  .option('-n, --count <count>', 'how many', positive, 50)
  .addHelpText('after', '\nExample:\n  towline audit -n 200 --csv')
  .action(audit);
