// Times a run on a converged test host, beside other tools. Needs root. Usage: node bench/peers.ts [--scale N] [PEER...]
// Ansible takes part if ANSIBLE_PREFIX names the virtual or conda environment that holds it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { LAUNCHER, PROGRAM_FOLDER } from '#shared/program.ts';
import { median, show, writeTree } from './measure.ts';
import { MOUNT, PACKAGES, workload } from './workload.ts';

interface Tool {
  readonly command: string;
  readonly runs: number;
  readonly packages?: readonly string[];
  readonly install?: string;
  /** Done before each run, and not timed. */
  readonly before?: string;
  converged(output: string): boolean;
}

const { values, positionals } = parseArgs({
  options: { scale: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const scale = Number(values.scale);
const resources = 90 * scale + 10;
const ansible = process.env.ANSIBLE_PREFIX;

const PLAY = '-c local -i localhost, site.yml';
const APT_MODULE = 'modules/packages/apt_get';
const recapped = (output: string): boolean => new RegExp(`ok=${resources + 1} +changed=0 `).test(output);
const towline: Tool = { command: `/mnt/node ${LAUNCHER} apply ${PLAY}`, runs: 15, converged: recapped };

const PEERS: Record<string, Tool> = {
  cfengine: {
    command: 'cf-agent --no-lock --inform --file ./site.cf',
    runs: 9,
    packages: ['cfengine3', 'python-is-python3'],
    // Debian's package leaves it to a policy server to put the apt module in place.
    install: `ln -sf python3 /usr/bin/cfengine-selected-python
      install -D /usr/share/cfengine3/masterfiles/modules/packages/vendored/apt_get.mustache /var/lib/cfengine3/${APT_MODULE}`,
    converged: (output) => !/error:|info:/.test(output),
  },
  puppet: {
    command: 'puppet apply site.pp',
    runs: 3,
    packages: ['puppet-agent'],
    converged: (output) => output.includes('Applied catalog') && !output.includes('/Stage'),
  },
};
if (ansible) {
  const command = `env ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3 ${ansible}/bin/ansible-playbook ${PLAY}`;
  PEERS.ansible = { command, runs: 1, converged: recapped };
}

const tools: [string, Tool][] = [
  ['towline', towline],
  ['towline with no cache', { ...towline, runs: 5, before: 'rm -r /var/cache/towline' }],
  ...Object.entries(PEERS).filter(([name]) => positionals.length === 0 || positionals.includes(name)),
];
const packages = ['time', ...PACKAGES, ...tools.flatMap(([, tool]) => tool.packages ?? [])];
const ROOT = dirname(PROGRAM_FOLDER);
const HOST = `bench-${process.pid}`;

function testhost(...args: string[]): string {
  return execFileSync(join(ROOT, 'test/system/testhost'), args, { encoding: 'utf8', stdio: 'pipe' });
}

function shell(script: string): string {
  return testhost('exec', HOST, 'bash', '-ec', `cd ${MOUNT}\n${script}`);
}

/** Wall and CPU milliseconds, and peak MiB. bash has the finer clock, and GNU time knows the memory. */
function sample(name: string, tool: Tool): number[] {
  const [figures = '', peak, ...output] = shell(`${tool.before ?? ''}
    TIMEFORMAT='%R %U %S'
    { time /usr/bin/time -f %M -o /tmp/peak ${tool.command} >/tmp/output 2>&1; } 2>&1
    cat /tmp/peak /tmp/output`).split('\n');
  if (!tool.converged(output.join('\n'))) throw new Error(`${name} changed the host:\n${output.join('\n')}`);
  const [wall = 0, user = 0, system = 0] = figures.split(' ').map(Number);
  return [wall * 1000, (user + system) * 1000, Number(peak) / 1024];
}

testhost('setup');
testhost('stock', ...packages);
const folder = mkdtempSync(join(tmpdir(), 'towline-bench-'));
try {
  writeTree(folder, workload(scale));
  testhost('up', HOST, `${folder}:${MOUNT}`, `${process.execPath}:/mnt/node`, ROOT, ...(ansible ? [ansible] : []));
  shell(`DEBIAN_FRONTEND=noninteractive apt-get install -yq --no-install-recommends ${packages.join(' ')}`);
  shell(towline.command);
  for (const [, tool] of tools) if (tool.packages) shell(`${tool.install ?? ''}\n${tool.command}`);
  // Taking turns spreads any noise over all the tools. All three languages describe the same bytes.
  const samples = tools.map((): number[][] => []);
  for (let turn = 0; turn < towline.runs; turn++) {
    for (const [index, [name, tool]] of tools.entries()) if (turn < tool.runs) samples[index]?.push(sample(name, tool));
  }
  const medians = samples.map((rows) => [0, 1, 2].map((column) => median(rows.map((row) => row[column] ?? 0))));
  for (const [index, [name]] of tools.entries()) {
    const [wall = 0, cpu = 0, peak = 0] = medians[index] ?? [];
    const ratio = (wall / (medians[0]?.[0] ?? 0)).toFixed(1);
    const use = `${cpu.toFixed(0)} ms of CPU, ${peak.toFixed(0)} MiB`;
    show(`${name}, ${resources} resources`, `${wall.toFixed(0)} ms (${ratio} times), ${use}`);
  }
} finally {
  testhost('down', HOST);
  rmSync(folder, { recursive: true });
}
