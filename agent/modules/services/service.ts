import { Unsupported } from '#shared/source/error.ts';
import { withoutBuiltin } from '#shared/text/short-name.ts';
import { Machine } from '../../facts/machine.ts';
import { serviceManager } from '../../facts/platform.ts';
import { bool, choice, int, str } from '../../module/params.ts';
import { defineRouter } from '../../module/router.ts';

const UNUSED = new Map([
  ['systemd', ['pattern', 'runlevel', 'sleep', 'arguments', 'args']],
  ['sysvinit', ['runlevel']],
]);

export default defineRouter({
  name: 'ansible.builtin.service',
  summary: "Start, stop and enable a service with the host's own init system.",
  notes: ['Every other parameter goes to the `systemd` or `sysvinit` module.'],
  params: {
    name: str('The service.', { required: true }),
    state: choice('`restarted` and `reloaded` act every time.', ['reloaded', 'restarted', 'started', 'stopped']),
    enabled: bool('Whether it starts at boot.'),
    pattern: str('SysV only: text in the output of `ps` that shows that it is running.'),
    arguments: str('SysV only: more arguments for the script.', { aliases: ['args'] }),
    sleep: int('SysV only: seconds between stopping and starting.'),
    runlevel: str('For OpenRC, which is not supported. With any other init system it only gives a warning.'),
    use: str("The module to use in place of the host's init system.", { default: 'auto' }),
  },

  async route(given, host, task) {
    const args = new Map(given);
    args.delete('use');
    let use = withoutBuiltin(String(given.get('use') ?? 'auto').toLowerCase());
    if (use === 'systemd_service') use = 'systemd';
    if (!UNUSED.has(use)) {
      const found = host.cached('service manager', [], () => serviceManager(new Machine(host.env)));
      if (found === 'openrc' || found === 'upstart')
        throw new Unsupported(`${found} is not supported: services need systemd or SysV scripts`);
      use = found === 'systemd' ? found : 'sysvinit';
    }
    for (const name of UNUSED.get(use) ?? []) {
      if (args.delete(name)) task.warn(`'${name}' has no effect with ${use}.`);
    }
    return { module: use, args };
  },
});
