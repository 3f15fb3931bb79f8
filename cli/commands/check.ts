import { Command } from 'commander';
import { resolveTask } from '#agent/actions/catalogue.ts';
import { REVISION_ROOT } from '#server/publishing/revision.ts';
import { type Checked, checkProject } from '#server/scope/check.ts';
import { rehearsal } from '#server/scope/rehearsal.ts';
import type { TowlineError } from '#shared/source/error.ts';
import { shortPath } from '#shared/source/explanation.ts';
import type { Position } from '#shared/source/position.ts';
import { printable } from '#shared/text/printable.ts';
import { addProjectOptions, type ProjectFlags, withRevision } from '../operator/project.ts';
import { describeFindings } from '../output/findings.ts';
import { addVaultOptions } from '../vault-keys.ts';

function asJson({ level, message, hint, at, hosts }: Checked): object {
  return { level, file: at && shortPath(at.file, REVISION_ROOT), line: at?.line, message, hint, hosts };
}

function shortened(text: string, folder: string): string {
  return folder === '/' ? text : text.replaceAll(`${folder}/`, '').replaceAll(`:${folder}`, ':.');
}

async function check(folder: string, flags: ProjectFlags & { readonly json?: boolean }): Promise<void> {
  const warnings = new Map<string, Checked>();
  const warn = (message: string, at?: Position): void => {
    warnings.set(`${at?.file}:${at?.line} ${message}`, { level: 'warning', message, at, hosts: [] });
  };
  const faults: Checked[] = [];
  const onFault = ({ message, at, hint }: TowlineError): void => {
    faults.push({ level: 'error', message, at, hint, hosts: [] });
  };
  await withRevision(folder, { ...flags, onFault }, warn, (revision, root) => {
    const findings = [...faults, ...checkProject(rehearsal(revision, resolveTask)), ...warnings.values()];
    const text = flags.json
      ? JSON.stringify(findings.map(asJson), null, 2)
      : describeFindings(findings, REVISION_ROOT, revision.inventory.hosts.length);
    process.stdout.write(`${printable(shortened(shortened(text, REVISION_ROOT), root))}\n`);
    if (findings.some(({ level }) => level === 'error')) process.exitCode = 1;
  });
}

export default addVaultOptions(addProjectOptions(new Command('check')))
  .description(
    'Tell, by file and line, whether a project will work in pull mode and what will differ. It needs no server.',
  )
  .argument('[folder]', 'the project, or a playbook in it', '.')
  .option('--json', 'print the findings as JSON')
  .addHelpText('after', '\nExample:\n  towline check --vault-password-file ~/.vault')
  .action(check);
