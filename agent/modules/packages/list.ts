import type { ModuleList } from '../catalogue.ts';

export const PACKAGES: ModuleList = {
  'ansible.builtin.package': () => import('./package.ts'),
  'ansible.builtin.package_facts': () => import('./package-facts.ts'),
  'ansible.builtin.apt': () => import('./apt/apt.ts'),
  'ansible.builtin.apt_key': () => import('./apt/apt-key.ts'),
  'ansible.builtin.apt_repository': () => import('./apt/apt-repository.ts'),
  'ansible.builtin.deb822_repository': () => import('./apt/deb822-repository.ts'),
  'ansible.builtin.debconf': () => import('./apt/debconf.ts'),
  'ansible.builtin.dpkg_selections': () => import('./apt/dpkg-selections.ts'),
  'ansible.builtin.dnf': () => import('./rpm/dnf.ts'),
  'ansible.builtin.rpm_key': () => import('./rpm/rpm-key.ts'),
  'ansible.builtin.yum_repository': () => import('./rpm/yum-repository.ts'),
  'ansible.builtin.pip': () => import('./pip/pip.ts'),
  'community.general.npm': () => import('./npm.ts'),
  'community.general.gem': () => import('./gem.ts'),
  'community.general.dpkg_divert': () => import('./apt/dpkg-divert.ts'),
};
