import { execFile } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ROOT, scratch } from '../support/towline.ts';

async function sh(script, cwd, env = {}) {
  // An npm that runs these tests hands its own settings down.
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
  return (await promisify(execFile)('bash', ['-ec', script], { cwd, env: { ...own, ...env } })).stdout.trim();
}

async function condaNode(spec) {
  const prefix = join(tmpdir(), `towline-${spec.replace('=', '-')}`);
  if (!existsSync(join(prefix, 'bin/npm'))) await sh(`micromamba create -yq -p ${prefix} -c conda-forge ${spec}`, ROOT);
  return prefix;
}

const currentNode = () => condaNode('nodejs');
const oldestNode = () => condaNode('nodejs=26.1');
const ownNode = async () => dirname(dirname(realpathSync(process.execPath)));

/** A copy of the work tree, since npm builds anew, and other tests are running this checkout's build. */
async function copyOfTree() {
  const folder = scratch();
  await sh(`git ls-files -zco --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -xC ${folder}`, ROOT);
  return folder;
}

async function tarball() {
  const folder = await copyOfTree();
  await sh(`ln -s ${ROOT}/node_modules . && npm pack`, folder);
  return `${folder}/towline-*.tgz`;
}

async function gitUrl() {
  const folder = await copyOfTree();
  await sh('git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm tree', folder);
  return `git+file://${folder}`;
}

const PROJECT = {
  'inventory.ini': 'web1\n',
  'site.yml': `- hosts: all
  tasks:
    - copy: { content: "{{ inventory_hostname }} {{ [1, 2] | json_query('[1]') }}", dest: "{{ out }}" }
`,
};

const MAIN_JOB = `
towline apply -i inventory.ini --as web1 -e out=$PWD/../applied site.yml
towline server --listen 127.0.0.1:0 > ../log &
server=$!; trap 'kill $server; wait' EXIT
until grep -q serving ../log; do kill -0 $server; sleep 0.1; done
towline agent join "$(towline token web1)"
towline publish -e out=$PWD/../pulled
towline agent once
towline status`;

test.for([
  ['a git URL', 'the current Node', gitUrl, currentNode],
  ['a tarball', 'the current Node', tarball, currentNode],
  ['a git URL', 'this Node', gitUrl, ownNode],
  ['a tarball', 'this Node', tarball, ownNode],
  ['a tarball', 'the oldest Node', tarball, oldestNode],
] as const)(
  'installed from %s, it runs a playbook and a fleet on %s',
  { timeout: 900_000 },
  async ([, , source, node]) => {
    const folder = scratch(Object.fromEntries(Object.entries(PROJECT).map(([name, text]) => [`site/${name}`, text])));
    const prefix = await node();
    const env = {
      PATH: `${folder}/bin:${prefix}/bin:${process.env.PATH}`,
      TOWLINE_SERVER_DIR: join(folder, 'server'),
      TOWLINE_AGENT_DIR: join(folder, 'agent'),
      XDG_CACHE_HOME: join(folder, 'cache'),
    };
    await sh(`npm install --global --prefix ${folder} ${await source()}`, folder, env);
    expect(await sh(MAIN_JOB, join(folder, 'site'), env)).toMatch(/^web1 +changed/m);
    for (const file of ['applied', 'pulled']) expect(readFileSync(join(folder, file), 'utf8')).toBe('web1 2');
    const installed = join(folder, 'lib/node_modules/towline');
    expect(readFileSync(join(installed, 'dist/LICENCES.txt'), 'utf8')).toContain('nunjucks');
  },
);

test('the code cache survives an update of Node and a step back', {
  timeout: 300_000,
}, async () => {
  const [oldest, later] = [await oldestNode(), await currentNode()];
  const folder = scratch(PROJECT);
  // Root's cache is the machine's, so the command runs as another user.
  await sh(`cp -r ${ROOT}/dist . && chown -R nobody . && chmod -R a+rX ${oldest} ${later}`, folder);
  for (const prefix of [oldest, later, oldest]) {
    const command = `setpriv --reuid nobody ${prefix}/bin/node dist/towline.cjs check`;
    expect(await sh(command, folder, { XDG_CACHE_HOME: `${folder}/cache` })).toContain('can be published');
  }
  expect(existsSync(`${folder}/cache/towline/code/command-check.cjs`)).toBe(true);
});

test('a Node that is too old is named', async () => {
  const node = `${await condaNode('nodejs=20.19')}/bin/node`;
  await expect(sh(`${node} dist/towline.cjs check`, ROOT)).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^towline: this needs Node 26 or later, and \S+ is v20\.19\.\d+\n$/),
  });
});
