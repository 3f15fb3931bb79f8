import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { ROOT } from '../support/towline.ts';
import { boot, stock } from '../system/hosts.ts';
import { settingsOf } from './cases.ts';
import { HOME, observationsOf, PLAYBOOK_ARGUMENTS, projectOf } from './playbook.ts';

/** Scripts that a group's setup may run, and Node with its npm for them. */
const FIXTURES = [
  `${ROOT}/test/contract/fixtures:/mnt/fixtures`,
  `${resolve(realpathSync(process.execPath), '../..')}:/mnt/nodejs`,
];

/** Runs cases in a fresh host, set up as their group says, with the given `ansible-playbook` or `towline apply`. */
export async function observe(group, cases, command, options = {}) {
  const settings = settingsOf(group);
  const wanted = [...settings.packages, ...settings.stock];
  if (wanted.length > 0) await stock(...wanted);
  const host = await boot(`contract-${group}`, { ...options, mounts: [...FIXTURES, ...(options.mounts ?? [])] });
  try {
    for (const [name, content] of Object.entries(projectOf(cases, settings))) {
      host.write(`${HOME}/project/${name}`, content, content.startsWith('#!') ? 0o755 : 0o644);
    }
    if (settings.packages.length > 0) {
      const install =
        'DEBIAN_FRONTEND=noninteractive apt-get install -yqq --no-install-recommends -o Dpkg::Options::=--force-unsafe-io';
      await host.sh(`${install} ${settings.packages.join(' ')}`);
    }
    await host.sh(`cd ${HOME}/project\n${settings.setup}`);
    const { stdout, stderr } = await host.attempt(`cd ${HOME}/project; ${command} ${PLAYBOOK_ARGUMENTS.join(' ')}`);
    return { observations: observationsOf(stdout), ending: stdout.slice(-1500) + stderr.slice(-1500) };
  } finally {
    await host.down();
  }
}
