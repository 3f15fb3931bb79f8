import type { ModuleList } from '../catalogue.ts';

export const FILES: ModuleList = {
  'ansible.builtin.assemble': () => import('./assemble.ts'),
  'ansible.builtin.blockinfile': () => import('./blockinfile.ts'),
  'ansible.builtin.copy': () => import('./copy.ts'),
  'ansible.builtin.fetch': () => import('./fetch.ts'),
  'ansible.builtin.file': () => import('./file.ts'),
  'ansible.builtin.find': () => import('./find.ts'),
  'ansible.builtin.lineinfile': () => import('./lineinfile.ts'),
  'ansible.builtin.replace': () => import('./replace.ts'),
  'ansible.builtin.slurp': () => import('./slurp.ts'),
  'ansible.builtin.stat': () => import('./stat.ts'),
  'ansible.builtin.tempfile': () => import('./tempfile.ts'),
  'ansible.builtin.template': () => import('./template.ts'),
  'ansible.builtin.unarchive': () => import('./unarchive.ts'),
  'ansible.posix.acl': () => import('./acl.ts'),
  'ansible.posix.patch': () => import('./patch.ts'),
  'ansible.posix.synchronize': () => import('./synchronize.ts'),
  'community.general.archive': () => import('./archive.ts'),
  'community.general.capabilities': () => import('./capabilities.ts'),
  'community.general.htpasswd': () => import('./htpasswd.ts'),
  'community.general.ini_file': () => import('./ini-file.ts'),
};
