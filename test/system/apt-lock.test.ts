import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROOT } from '../support/towline.ts';
import { boot } from './hosts.ts';

let host: Awaited<ReturnType<typeof boot>>;

beforeAll(async () => {
  host = await boot('apt-lock', { mounts: [`${ROOT}/test/contract/fixtures:/mnt/fixtures`] });
  await host.sh('sh /mnt/fixtures/debs.sh');
});
afterAll(() => host?.down());

/** Holds dpkg's lock until the script that it runs has ended. */
const holding = (script) => `
  setsid -f python3 -c "import fcntl, os
fcntl.lockf(f := open('/var/lib/dpkg/lock-frontend', 'a'), fcntl.LOCK_EX)
os.system('touch /run/held; export DPKG_FRONTEND_LOCKED=1; ${script}')" >/dev/null 2>&1
  until rm /run/held 2>/dev/null; do sleep 0.05; done`;

const install = (args) => host.attempt(`towline run all -i h, -c local -m apt -a '${args}'`);

test("waits for another program's install, halfway through which the dependencies are broken", async () => {
  await host.sh(`having tl-app_1.0 ${holding('sleep 3; dpkg -i /srv/debs/tl-lib_1.0.deb')}`);
  expect(await install('name=tl-one')).toMatchObject({ code: 0 });
  expect(host.read('/etc/tl-one.conf')).toBe('2.0-1\n');
});

test('gives up after lock_timeout, and leaves no policy behind', async () => {
  await host.sh(`having ${holding('sleep 600')}`);
  const { stdout } = await install('name=tl-one lock_timeout=1 policy_rc_d=101');
  expect(stdout).toContain('Failed to lock apt for exclusive operation');
  expect(await host.sh('find /usr/sbin -name "policy-rc.d*"')).toBe('');
});
