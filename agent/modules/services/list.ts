import type { ModuleList } from '../catalogue.ts';

export const SERVICES: ModuleList = {
  'ansible.builtin.service': () => import('./service.ts'),
  'ansible.builtin.service_facts': () => import('./service-facts.ts'),
  'ansible.builtin.systemd': () => import('./systemd.ts'),
  'ansible.builtin.sysvinit': () => import('./sysvinit.ts'),
  'community.general.supervisorctl': () => import('./supervisorctl.ts'),
};
