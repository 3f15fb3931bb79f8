import type { ModuleList } from '../catalogue.ts';

export const PACKAGES: ModuleList = {
  'ansible.builtin.apt': () => import('./apt/apt.ts'),
  'ansible.builtin.package': () => import('./package.ts'),
};
