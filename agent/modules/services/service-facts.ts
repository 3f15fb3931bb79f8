import type { Host } from '../../host/host.ts';
import { defineModule } from '../../module/module.ts';
import { ask, program } from '../../module/run.ts';
import { parseProperties } from './units.ts';

type Service = { name: string; source: string; state: string; status?: string };

const FAULTS = ['not-found', 'masked', 'failed'];

async function scripts(host: Host): Promise<Service[]> {
  const service = host.which('service');
  if (!service) return [];
  const { stdout } = await host.query({ argv: [service, '--status-all'] });
  return [...stdout.matchAll(/^ *\[ ([+-]) \] +(.+)/gm)].map(([, sign, name = '']) => ({
    name,
    source: 'sysv',
    state: sign === '+' ? 'running' : 'stopped',
  }));
}

async function units(host: Host): Promise<Service[]> {
  if (!host.exists('/run/systemd/system')) return [];
  const systemctl = program(host, 'systemctl');
  const rows = async (verb: string): Promise<string[][]> =>
    (await ask(host, [systemctl, verb, '--type=service', '--all', '--plain', '--no-legend']))
      .split('\n')
      .filter(Boolean)
      .map((line) => line.trim().split(/\s+/));
  const [loaded, files] = await Promise.all([rows('list-units'), rows('list-unit-files')]);
  const found = new Map<string, Service>();
  for (const [name = '', load = '', active = '', sub] of loaded) {
    const status = FAULTS.find((fault) => fault === load || fault === active) ?? active;
    found.set(name, { name, source: 'systemd', state: sub === 'running' ? 'running' : 'stopped', status });
  }
  const unloaded: Service[] = [];
  for (const [name = '', status = ''] of files) {
    const service = found.get(name) ?? { name, source: 'systemd', state: 'unknown' };
    if (!found.has(name) && !name.includes('@.')) unloaded.push(service);
    if (!FAULTS.includes(service.status ?? '')) service.status = status;
    found.set(name, service);
  }
  if (unloaded.length > 0) {
    const shown = await ask(host, [
      systemctl,
      'show',
      '--property=ActiveState',
      '--',
      ...unloaded.map(({ name }) => name),
    ]);
    const blocks = shown.split('\n\n');
    for (const [index, service] of unloaded.entries())
      service.state = parseProperties(blocks[index] ?? '').get('ActiveState') ?? 'unknown';
  }
  return [...found.values()];
}

export default defineModule({
  name: 'ansible.builtin.service_facts',
  summary: 'Set `ansible_facts.services` to the state of every service.',
  params: {},

  async *converge(_args, host) {
    const services = (await Promise.all([scripts(host), units(host)])).flat();
    if (services.length === 0) return { skipped: true, msg: 'No services were found. Listing them may need root.' };
    return { ansible_facts: { services: Object.fromEntries(services.map((service) => [service.name, service])) } };
  },
});
