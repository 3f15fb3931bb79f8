import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import { writeOutput } from '../output/streams.ts';

const FILES: Readonly<Record<string, string>> = {
  'ansible.cfg': `[defaults]
inventory = inventory.ini
`,
  'inventory.ini': `# One line for each host. A host joins the fleet under the name that it has here.
[web]
web1
`,
  'group_vars/web.yml': `greeting: Hello from Towline
`,
  'site.yml': `- name: Web servers
  hosts: web
  become: true
  roles: [web]
`,
  'roles/web/defaults/main.yml': `web_port: 8080
web_root: /var/www/site
`,
  'roles/web/tasks/main.yml': `- name: Refresh the package lists
  ansible.builtin.apt:
    update_cache: true
    cache_valid_time: 86400
  changed_when: false
  when: ansible_facts.pkg_mgr == 'apt'

- name: Install nginx
  ansible.builtin.package:
    name: nginx

- name: Make the site's folder
  ansible.builtin.file:
    path: "{{ web_root }}"
    state: directory
    mode: "0755"

- name: Write the page
  ansible.builtin.copy:
    content: "{{ greeting }}, on {{ inventory_hostname }}\\n"
    dest: "{{ web_root }}/index.html"
    mode: "0644"

- name: Configure the site
  ansible.builtin.template:
    src: site.conf.j2
    dest: /etc/nginx/conf.d/site.conf
    mode: "0644"
  notify: nginx changed

- name: Keep nginx running
  ansible.builtin.service:
    name: nginx
    state: started
    enabled: true
  # Before nginx is installed there is no service for a dry run to look at.
  ignore_errors: "{{ ansible_check_mode }}"
`,
  'roles/web/handlers/main.yml': `- name: Test nginx's configuration
  ansible.builtin.command: nginx -t
  changed_when: false
  listen: nginx changed

- name: Reload nginx
  ansible.builtin.service:
    name: nginx
    state: reloaded
  when: not ansible_check_mode
  listen: nginx changed
`,
  'roles/web/templates/site.conf.j2': `# {{ ansible_managed }}
server {
    listen {{ web_port }};
    root {{ web_root }};
}
`,
};

function init(folder: string): void {
  if (folder === '') throw new TowlineError("The folder's name is empty");
  const taken = Object.keys(FILES).filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
  if (taken.length > 0) {
    throw new TowlineError(`${folder} already has ${taken.join(', ')}, so nothing was written`, {
      hint: "An existing Ansible project needs no init: try 'towline check' on it.",
    });
  }
  const begun: string[] = [];
  try {
    for (const [name, content] of Object.entries(FILES)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      begun.push(join(folder, name));
      writeFileSync(join(folder, name), content, { flag: 'wx' });
    }
  } catch (error) {
    // Half a project would stand in the way of the next try.
    for (const path of begun) rmSync(path, { force: true });
    throw error;
  }
  writeOutput(`Wrote a project that serves a page with nginx. In ${printable(folder)}, try:

  towline check                               will it work on a fleet?
  towline explain web1 greeting               where does a variable come from?
  towline apply --as web1 --check site.yml    what would it change on this machine?
  towline publish                             send it to the fleet
`);
}

export default new Command('init')
  .description('Write a small working project: an inventory, a playbook and a role.')
  .argument('[folder]', 'where to write it', '.')
  .addHelpText('after', '\nExample:\n  towline init fleet')
  .action(init);
