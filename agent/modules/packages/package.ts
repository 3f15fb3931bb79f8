import { packageManager } from '../../facts/distribution.ts';
import { Machine } from '../../facts/machine.ts';
import { fail } from '../../module/module.ts';
import { str, strings } from '../../module/params.ts';
import { defineRouter } from '../../module/router.ts';

export default defineRouter({
  name: 'ansible.builtin.package',
  summary: "Install and remove packages with the host's own package manager.",
  notes: ["Every other parameter goes to that manager's module, such as `apt` or `dnf`."],
  params: {
    name: strings('Packages, as that manager names them.'),
    state: str('`present`, `absent`, or another state that the manager knows, such as `latest`.'),
    use: str("The module to use. `auto` takes `ansible_package_use`, or else the host's manager.", { default: 'auto' }),
  },

  async route(given, host, task) {
    const args = new Map(given);
    args.delete('use');
    let use = given.get('use') ?? 'auto';
    if (use === 'auto') use = (await task.variable('ansible_package_use')) ?? 'auto';
    if (use === 'auto') use = host.cached('package manager', [], () => packageManager(new Machine(host.env)));
    if (use === 'unknown') fail("Could not detect a package manager on this host. Name one with 'use'.");
    return { module: String(use), args };
  },
});
