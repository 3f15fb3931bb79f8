import { defineModule, fail } from '../../module/module.ts';
import { int, str, strings } from '../../module/params.ts';

const WAITING = 'For a controller that waits for the host. An agent comes back by itself.';

export default defineModule({
  name: 'ansible.builtin.reboot',
  summary: 'Reboot the host. An agent reports, reboots, and converges again at boot.',
  notes: ['Under `towline apply` it fails, as under `ansible-playbook -c local`: the run would end with the host.'],
  params: {
    msg: str('What logged-in users are told.', { default: 'Reboot initiated by Ansible' }),
    pre_reboot_delay: int('Seconds to wait first, rounded down to minutes.', { default: 0 }),
    reboot_command: str('A command to use in place of `shutdown -r`.'),
    search_paths: strings('Where that command is looked for.', {
      default: ['/sbin', '/bin', '/usr/sbin', '/usr/bin', '/usr/local/sbin'],
    }),
    post_reboot_delay: int(WAITING, { default: 0 }),
    reboot_timeout: int(WAITING, { default: 600 }),
    connect_timeout: int(WAITING),
    test_command: str(WAITING, { default: 'whoami' }),
    boot_time_command: str(WAITING),
  },

  async *converge() {
    fail("'towline apply' does not reboot the machine that it runs on. Reboot it yourself, or let an agent run this.", {
      elapsed: 0,
      rebooted: false,
    });
  },
});
