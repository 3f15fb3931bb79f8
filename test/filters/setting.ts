import { diskFiles } from '#agent/project/disk-files.ts';
import { localOutside } from '#agent/project/local-outside.ts';
import { Config } from '#shared/config/config.ts';
import { openProject } from '#shared/project/open.ts';
import { Templar } from '#shared/templating/templar.ts';
import { Template } from '#shared/values/value.ts';
import { NO_VAULT } from '#shared/vault/vault.ts';

/** Evaluates templates as a task of a playbook in `folder` would. `secrets` collects what was marked as one. */
export function evaluatorIn(folder, { variablesFile = undefined, vault = NO_VAULT, outside = localOutside } = {}) {
  const project = openProject(diskFiles, vault);
  const variables = new Map(variablesFile && project.readVariables(`${folder}/${variablesFile}`));
  variables.set('playbook_dir', folder);
  const secrets = [];
  const templar = new Templar(
    { get: (name) => variables.get(name), names: () => variables.keys() },
    {
      project,
      outside,
      config: (name) => new Config().get(name),
      matchHosts: (pattern) => (pattern === 'all' ? ['localhost'] : []),
      searchPath: [folder],
      onSecret: (secret) => secrets.push(secret),
      warn() {},
    },
  );
  return { evaluate: (source) => templar.finalize(new Template(source)), secrets };
}
