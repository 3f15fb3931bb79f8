import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GROUPS, settingsOf, suitesOf } from './cases.ts';
import { observe } from './host.ts';

const USAGE = `Records what Ansible does with the cases that are new or have changed. Run it as root:

  node test/contract/record.ts GROUP [MODULE...]      groups: ${GROUPS.join(', ')}

ANSIBLE_PREFIX is where Ansible 13 (ansible-core 2.20) is installed. docs/testing.md tells how to write cases.`;

/** The parts of a result that a case's `only` names. */
function narrowed(value, only, path = '') {
  if (!only || only.includes(path) || value === null || typeof value !== 'object') return value;
  const below = Object.entries(value).map(([key, item]) => [key, item, path ? `${path}.${key}` : key]);
  const kept = below.filter(([, , name]) => only.some((wanted) => `${wanted}.`.startsWith(`${name}.`)));
  return Object.fromEntries(kept.map(([key, item, name]) => [key, narrowed(item, only, name)]));
}

const [group, ...modules] = process.argv.slice(2);
if (!GROUPS.includes(group)) {
  console.error(USAGE);
  process.exit(2);
}

const prefix = process.env.ANSIBLE_PREFIX ?? join(process.env.LAB ?? '/var/lib/testhost', 'ansible');
const ansible = `ANSIBLE_PIPELINING=1 ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3 ${prefix}/bin/ansible-playbook`;
const suites = suitesOf(group).filter(({ module }) => modules.length === 0 || modules.includes(module));
const { independent } = settingsOf(group);
const cases = suites
  .filter((suite) => suite.cases.some((item) => !item.expect))
  .flatMap((suite) => suite.cases.filter((item) => !independent || !item.expect));

if (cases.length > 0) {
  const { observations, ending } = await observe(group, cases, ansible, { mounts: [prefix], bare: true });
  cases.forEach((item, index) => {
    const { setUp, check, status, result, diff, state, again } = observations[index] ?? { setUp: 'never reached' };
    console.log(
      `${item.module}: ${item.name}: ${setUp || `${check}, ${status}, ${again}`}${result?.failed ? ` (${result.msg})` : ''}`,
    );
    if (setUp) process.exitCode = 1;
    // A failure's wording is Ansible's own, and is not kept.
    else
      item.expect = {
        digest: item.digest,
        check,
        status,
        again,
        result: narrowed({ ...result, msg: result.failed ? undefined : result.msg }, item.only),
        diff,
        state,
      };
  });
  if (observations.length < cases.length) console.error(ending);
}
for (const suite of suites) {
  const lines = suite.cases
    .filter((item) => item.expect)
    .map(({ name, expect }) => `${JSON.stringify(name)}: ${JSON.stringify(expect)}`);
  writeFileSync(suite.recording, `{\n${lines.join(',\n')}\n}\n`);
}
