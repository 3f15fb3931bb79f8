import type { ModuleList } from '../catalogue.ts';

export const COMMANDS: ModuleList = {
  'ansible.builtin.async_status': () => import('./async-status.ts'),
  'ansible.builtin.command': () => import('./command.ts'),
  'ansible.builtin.ping': () => import('./ping.ts'),
  'ansible.builtin.raw': () => import('./raw.ts'),
  'ansible.builtin.script': () => import('./script.ts'),
  'ansible.builtin.shell': () => import('./shell.ts'),
  'ansible.builtin.wait_for': () => import('./wait-for.ts'),
};
