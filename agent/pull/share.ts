import { openRunConfig } from '#shared/wire/config.ts';
import type { Content } from '#shared/wire/content.ts';
import type { RunRequest } from '../executor/run.ts';
import { decodeLayer, SentInventory } from './inventory.ts';
import { openSentProject, SentFiles } from './project.ts';
import { FleetStage } from './stage.ts';

/** What a host was sent, as the executor takes it. The files of `content.tree` must lie under `root`. */
export function openShare(
  content: Content,
  root: string,
  host: string,
): Pick<RunRequest, 'project' | 'config' | 'inventory' | 'extraVars' | 'stage'> {
  const files = new SentFiles(content, root);
  const project = openSentProject(content, root, files);
  const config = openRunConfig(content.run.config, root);
  const inventory = new SentInventory(content, root, host, { project, config });
  const extraVars = content.run.extraVariables.map((layer) => decodeLayer(layer, root));
  return { project, config, inventory, extraVars, stage: new FleetStage(content, root, host, files, inventory) };
}
