import type { ModuleList } from '../catalogue.ts';

export const SYSTEM: ModuleList = {
  'ansible.builtin.group': () => import('./group.ts'),
  'ansible.builtin.user': () => import('./user.ts'),
};
