import type { ModuleList } from '../catalogue.ts';

export const TOOLS: ModuleList = {
  'community.general.composer': () => import('./composer.ts'),
  'community.general.git_config': () => import('./git-config.ts'),
  'community.general.make': () => import('./make.ts'),
};
