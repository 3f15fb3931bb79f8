import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { everyCommand } from '../support/commands.ts';
import { bootServer, type ServerHost } from './fleet.ts';

/** Runs of each command, and of each damaged file. TOWLINE_FUZZ multiplies them. */
const TRIES = 2 * Number(process.env.TOWLINE_FUZZ ?? 1);

/** As the shell reads them. */
const WORDS = [
  "''",
  "' '",
  '0',
  '-1',
  '1e99',
  '99999999999999999999d',
  "'~('",
  "'web[9:'",
  "'{{'",
  `'{"a":'`,
  '$(printf "\\377\\033[2J")',
  '$(printf %0100000d 0 | tr 0 x)',
];
const FILES = ['empty', 'binary', 'cut', 'huge', 'loop', 'absent', 'folder'].map((name) => `/srv/bad/${name}`);

/** Addresses stay on the test host's loopback, however they are spoilt. */
const ADDRESSES = {
  'login address': 'https://127.0.0.1:',
  'server --listen': '127.0.0.1:',
  'server --url': 'https://127.0.0.1:',
  'server --alert-webhook': 'http://127.0.0.1:',
  'server --database': 'postgres://127.0.0.1:',
  'server move url': 'postgres://127.0.0.1:',
};
/** Good arguments, so that a bad flag is not hidden by a missing argument. */
const GOOD = {
  apply: '--as web1 site.yml',
  run: 'localhost -m ping',
  inventory: '--list',
  explain: 'web1',
  server: '--listen 127.0.0.1:0',
  token: 'web2',
  login: 'https://127.0.0.1:7373',
  converge: 'web2',
  pause: 'web2',
  resume: 'web2',
  'agent join': 'towline1_AAAA',
  'vault create': 'new.yml',
  'vault encrypt': 'site.yml',
  'vault encrypt_string': 'text',
  ...Object.fromEntries(['edit', 'view', 'decrypt', 'rekey'].map((name) => [`vault ${name}`, 'group_vars/all.yml'])),
};

let host: ServerHost;
beforeAll(async () => {
  host = await bootServer();
  await host.sh(`mkdir -p /srv/project/group_vars /srv/bad /etc/towline; cd /srv/project
    echo password > /etc/towline/vault-password
    printf '[defaults]\\ninventory = hosts\\nvault_password_file = /etc/towline/vault-password\\n' > ansible.cfg
    printf '[web]\\nweb[1:2] port=80\\n' > hosts
    echo "schedule: '0 * * * *'" > towline.yml
    echo '[{hosts: web, tasks: [copy: {content: "{{ word }}", dest: /srv/word}]}]' > site.yml
    echo 'word: kept' > group_vars/all.yml; towline vault encrypt group_vars/all.yml
    systemctl restart towline-server; towline publish --all
    towline agent join $(towline token web1); towline agent once
    cd /srv/bad; mkdir folder; touch empty; head -c 4000 /bin/sh > binary; head -c 150 ../project/group_vars/all.yml > cut
    truncate -s 501M huge; ln -s loop loop`);
});
afterAll(() => host?.down());

/** Runs each line in a copy of the project and of the agent's state, and gives those that end without a clear word. */
async function unclear(lines) {
  const faults = [];
  for (const [before, line] of lines) {
    // A server that takes its flags would run for ever.
    const serves = line.startsWith('server -');
    const { code, stdout, stderr } = await host.attempt(`rm -rf /srv/try; mkdir /srv/try; cd /srv/try
      cp -a /srv/project /var/lib/towline/agent /srv/bad .; mount --bind bad /srv/bad; trap 'umount /srv/bad' EXIT; cd project
      export EDITOR=true TOWLINE_AGENT_DIR=/srv/try/agent XDG_CONFIG_HOME=/srv/try NODE_OPTIONS=--max-old-space-size=512
      ${serves ? 'export TOWLINE_SERVER_DIR=/srv/try/server' : ''}
      ${before}
      timeout ${serves ? '--preserve-status 3' : 60} prlimit --data=2000000000 towline ${line}`);
    const said = stdout + stderr;
    const ended = code < 124 || (serves && code === 143);
    if (
      !ended ||
      (code !== 0 && code < 124 && !said.trim()) ||
      /^\s+at .*:\d+:\d+\)?$/m.test(said) ||
      said.includes('a fault in Towline') ||
      said.includes('\x1b[2J')
    )
      faults.push(
        `${before} towline ${line}: exit ${code}: ${/^\w*Error.*/m.exec(said)?.[0].slice(0, 300) ?? said.slice(0, 300)}`,
      );
  }
  return faults;
}

test('every command answers wrong, empty, truncated and oversized arguments clearly', {
  timeout: 3_000_000,
}, async () => {
  const lines = (await everyCommand()).map(async ({ words, command }, seed) => {
    const name = words.join(' ');
    const flags = command.options.filter(({ required }) => required).map(({ long }) => long);
    const slots = [...flags, ...command.registeredArguments.map((argument) => argument.name())];
    const tries =
      slots.length === 0
        ? []
        : await fc.sample(fc.tuple(fc.constantFrom(...slots), fc.constantFrom(...WORDS, ...FILES)), {
            seed,
            numRuns: TRIES * Math.ceil(slots.length / 5),
          });
    return tries.map(([slot, drawn]) => {
      // To name a file there as the project would publish its whole folder.
      const bad =
        ['plan', 'publish', 'check'].includes(name) && !flags.includes(slot)
          ? drawn.replace('/srv/bad', '/srv/bad/folder')
          : drawn;
      const value = (name === 'login' ? ADDRESSES['login address'] : (ADDRESSES[`${name} ${slot}`] ?? '')) + bad;
      return [
        '',
        `${name} ${flags.includes(slot) ? `${GOOD[name] ?? ''} ${slot}` : ''} ${value} ${name === 'plan' ? '--timeout 1s' : ''} < /srv/bad/binary`,
      ];
    });
  });
  expect(await unclear((await Promise.all(lines)).flat())).toEqual([]);
});

test('a damaged file gets a clear answer from the commands that read it', { timeout: 3_000_000 }, async () => {
  const project = [
    'apply --as web1 site.yml',
    'check',
    'explain web1',
    'explain web1 word',
    'inventory --list',
    'plan --limit web2',
  ];
  const agent = ['agent once', 'agent status'];
  const readers = [
    ...['ansible.cfg', 'hosts', 'towline.yml', 'site.yml', 'group_vars/all.yml'].map((file) => [file, project]),
    ...['identity', 'manifest', 'history', 'last-run', 'journal'].map((name) => [`../agent/${name}.json`, agent]),
    ['../towline/login.json', ['status']],
  ];
  const damage = fc.constantFrom(
    ...FILES.map((file) => `rm -f $f; ln -s ${file} $f`),
    'truncate -s "<20" $f',
    'echo null > $f',
    'echo {} > $f',
    'echo [1] > $f',
  );
  const lines = readers.map(async ([file, commands], seed) => {
    const tries = await fc.sample(fc.tuple(damage, fc.constantFrom(...commands)), { seed, numRuns: TRIES });
    return tries.map(([how, line]) => [`mkdir ../towline; f=${file}; ${how};`, line]);
  });
  expect(await unclear((await Promise.all(lines)).flat())).toEqual([]);
});

test('and the fleet goes on', async () => {
  await host.sh('rm /srv/word; towline publish --all /srv/project -e again=1; towline agent once');
  expect(host.read('/srv/word')).toBe('kept');
});
