import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { bootServer, localStatus, playbook } from './fleet.ts';

/** KILLS=200 runs the full count. */
const KILLS = Number(process.env.KILLS ?? 12);
const NAMES = ['a', 'b', 'c', 'd'];
const [OLD, NEW] = ['old\n', 'new\n'].map((line) => line.repeat(250_000));

const each = (text) => NAMES.map((name) => text.replaceAll('NAME', name)).join('');
const PROJECT = {
  ...playbook(`
  tasks:${each(`
    - copy: { src: new, dest: /srv/conf/NAME }
      notify: load NAME`)}
  handlers:${each(`
    - name: load NAME
      command: cp /srv/conf/NAME /srv/loaded/NAME`)}
`),
  'files/new': NEW,
};

/** Starts a run, and kills a victim that many seconds after the worker has taken the lock. Prints whether it was in time. */
const KILLER = `
towline agent once >/dev/null 2>&1 & supervisor=$!
while worker=$(ls /run/towline/run.lock); [ -z "$worker" ] || [ ! -e /proc/\${worker%%.*} ]; do [ -e /proc/$supervisor/cwd ] || exit 0; sleep 0.002; done
worker=\${worker%%.*}
sleep $1
[ -z "$(ls /run/towline/run.lock)" ] || echo hit
case $2 in
  worker) kill -9 $worker ;;
  supervisor) kill -9 $supervisor ;;
  both) kill -9 $supervisor -$worker ;;
esac 2>/dev/null
wait
while [ -e /proc/$worker/cwd ]; do sleep 0.01; done
`;

test(`${KILLS} kills at random points leave no partial file, no stale lock and no lost handler`, async () => {
  const host = await bootServer();
  onTestFinished(host.down);
  await host.publish(PROJECT);
  host.write('/root/killer', KILLER);
  const reset = () => {
    for (const name of NAMES) for (const folder of ['conf', 'loaded']) host.write(`/srv/${folder}/${name}`, OLD);
  };
  const ages = (folder) =>
    NAMES.map((name) => ({ [OLD]: 'old', [NEW]: 'new' })[host.read(`/srv/${folder}/${name}`)] ?? 'partial');
  reset();
  await host.sh('towline agent join $(towline token web1); towline agent once');
  reset();
  const seconds = Number(/(\d+) ms/.exec(await host.sh('towline agent once'))[1]) / 1000;

  const round = fc.record({
    at: fc.noBias(fc.nat(1000)),
    victim: fc.constantFrom('worker', 'both', 'both', 'supervisor'),
    again: fc.boolean(),
  });
  let [hits, owing] = [0, 0];
  reset();
  for (const { at, victim, again } of await fc.sample(round, { seed: 6, numRuns: KILLS * 10 })) {
    if ((await host.sh(`bash /root/killer ${((at / 1000) * seconds).toFixed(3)} ${victim}`)) === 'hit') hits++;
    expect(ages('conf')).not.toContain('partial');
    if (ages('conf').join() !== ages('loaded').join()) owing++;
    // Half of the time it is the recovery that gets killed next.
    if (again && hits < KILLS && ages('loaded').includes('old')) continue;
    expect(await host.attempt('towline agent once')).toMatchObject({
      code: 0,
      stderr: expect.not.stringContaining('Waiting'),
    });
    expect(ages('loaded')).toEqual(NAMES.map(() => 'new'));
    expect(readdirSync(join(host.root, 'srv/conf')).sort()).toEqual(NAMES);
    if (hits >= KILLS && owing > 0) break;
    reset();
  }
  console.log(`${hits} kills, of which ${owing} came between a write and its handler`);
  expect(hits).toBeGreaterThanOrEqual(KILLS);
  expect(owing).toBeGreaterThan(0);
  expect(await localStatus(host)).toMatchObject({ pending_handlers: [], queued_reports: 0 });
}, 1_800_000);
