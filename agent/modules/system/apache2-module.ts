import type { Host } from '../../host/host.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, str } from '../../module/params.ts';
import { program, run } from '../../module/run.ts';
import { option } from './options.ts';

/** What Debian's layout shows. Nothing for a module that is built in, or on another layout. */
function isLinked(host: Host, name: string): boolean | undefined {
  if (host.exists(`/etc/apache2/mods-enabled/${name}.load`)) return true;
  return host.exists(`/etc/apache2/mods-available/${name}.load`) ? false : undefined;
}

/** Apache's own list of modules. It has none to give while its configuration is wrong. */
async function listModules(host: Host): Promise<{ loaded?: string[]; error?: string }> {
  const { rc, stdout, stderr } = await host.query({
    argv: [host.which('apache2ctl') ?? program(host, 'apachectl'), '-M'],
  });
  return rc === 0 ? { loaded: stdout.match(/(?<=^ )\S+/gm) ?? [] } : { error: stderr };
}

export default defineModule({
  name: 'community.general.apache2_module',
  summary: 'Enable or disable an Apache module, with `a2enmod` and `a2dismod`.',
  params: {
    name: str("The module's name, as `a2enmod` takes it.", { required: true }),
    state: choice('Whether it should be enabled.', ['present', 'absent'], { default: 'present' }),
    identifier: str('Its name in `apache2ctl -M`, if that is not `NAME_module`.'),
    force: bool('Disable it even if Debian holds it to be essential.', { default: false }),
    ignore_configcheck: bool("Go on if Apache's configuration is wrong afterwards, as between two MPMs.", {
      default: false,
    }),
    warn_mpm_absent: bool('Warn if that leaves Apache without an MPM.', { default: true }),
  },

  async *converge(args, host, task) {
    const { name } = args;
    const wanted = args.state === 'present';
    const result = `Module ${name} ${wanted ? 'enabled' : 'disabled'}`;
    const isEnabled = async (): Promise<boolean> =>
      isLinked(host, name) ?? (await listModules(host)).loaded?.includes(args.identifier ?? `${name}_module`) ?? false;
    host.manages(`/etc/apache2/mods-enabled/${name}.load`);
    if ((await isEnabled()) === wanted) return { result };

    const done = yield* run([
      program(host, wanted ? 'a2enmod' : 'a2dismod'),
      ...option('-f', args.force && !wanted),
      name,
    ]);
    if (!done) return { result };
    const { error } = await listModules(host);
    if (error !== undefined && !args.ignore_configcheck) fail(`Apache's configuration is now wrong: ${error}`);
    if (error?.includes('AH00534') && args.warn_mpm_absent)
      task.warn('Apache has no MPM now, and cannot start until one is enabled.');
    if ((await isEnabled()) !== wanted)
      fail(`Failed to set module ${name} to ${args.state}: check 'identifier'.`, { ...done });
    return { result };
  },
});
