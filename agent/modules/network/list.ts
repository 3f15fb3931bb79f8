import type { ModuleList } from '../catalogue.ts';

export const NETWORK: ModuleList = {
  'ansible.builtin.get_url': () => import('./get-url.ts'),
  'ansible.builtin.uri': () => import('./uri.ts'),
  'ansible.builtin.git': () => import('./git/git.ts'),
};
