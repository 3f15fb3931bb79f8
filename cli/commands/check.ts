import { Command } from 'commander';
import { REVISION_ROOT, withoutRoot } from '#server/publishing/job.ts';
import type { Checked } from '#server/scope/check.ts';
import type { TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { printable } from '#shared/text/printable.ts';
import { addProjectOptions, type ProjectFlags, rehearse } from '../operator/project.ts';
import { projectRoot } from '../operator/project-root.ts';
import { describeFindings } from '../output/findings.ts';
import { writeOutput } from '../output/streams.ts';
import { addVaultOptions } from '../vault-keys.ts';

function asJson({ level, message, hint, at, hosts }: Checked): object {
  return { level, file: at?.file, line: at?.line, message, hint, hosts };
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
  const { findings: found, hostCount } = await rehearse(folder, { ...flags, onFault }, warn, 'check');
  const findings = [...faults, ...found, ...warnings.values()];
  const root = projectRoot(folder, false);
  const text = flags.json
    ? JSON.stringify(findings.map(asJson), null, 2)
    : describeFindings(findings, REVISION_ROOT, hostCount);
  writeOutput(`${printable(withoutRoot(withoutRoot(text), root))}\n`);
  if (findings.some(({ level }) => level === 'error')) process.exitCode = 1;
}

export default addVaultOptions(addProjectOptions(new Command('check')))
  .description(
    'Tell, by file and line, whether a project will work in pull mode and what will differ. It needs no server.',
  )
  .argument('[folder]', 'the project, or a playbook in it', '.')
  .option('--json', 'print the findings as JSON')
  .addHelpText('after', '\nExample:\n  towline check --vault-password-file ~/.vault')
  .action(check);
