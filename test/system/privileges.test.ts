import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { boot, playOf } from './hosts.ts';

const host = await boot('privileges');
afterAll(() => host.down());

beforeAll(() =>
  host.sh(`
    useradd -m ana; useradd -m bo; useradd -m cy; groupadd crew
    echo 'ana ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/ana
    echo 'bo ALL=(ALL) ALL' > /etc/sudoers.d/bo; echo bo:opensesame | chpasswd
    mkdir -m 700 /srv/private; echo untouched > /srv/private/key
    su ana -c 'cd; ln -s /srv/private/key file; ln -s /srv/private folder; mkdir -p releases/1; ln -s releases/1 current'`),
);

function apply(tasks, { user = 'root', flags = '' } = {}) {
  host.write('/srv/site.yml', playOf(tasks));
  return host.attempt(`cd /srv; su ${user} -c 'towline apply -c local -i localhost, site.yml ${flags}' 2>&1`);
}

const privateState = () => host.sh('cd /srv/private; stat -c "%n %a %U" . *; cat key');

describe("as root, with links in a user's home", () => {
  test.each([
    ['lineinfile', { path: '/home/ana/file', line: 'x' }],
    ['copy', { dest: '/home/ana/file', content: 'x', follow: true }],
    ['copy', { dest: '/home/ana/folder/new', content: 'x' }],
    ['copy', { src: '/home/ana/folder/key', dest: '/home/ana/stolen', remote_src: true }],
    ['file', { path: '/home/ana/file', owner: 'ana' }],
    ['file', { path: '/home/ana/folder', state: 'directory', owner: 'ana' }],
    ['file', { path: '/home/ana/folder/new', state: 'directory' }],
    ['file', { path: '/home/ana/folder/key', state: 'absent' }],
    ['file', { path: '/home/ana/hard', src: '/home/ana/folder/key', state: 'hard' }],
    ['slurp', { src: '/home/ana/file' }],
    ['archive', { path: '/home/ana/folder', dest: '/home/ana/stolen.tgz' }],
  ])('%s %j is refused', async (module, args) => {
    const before = await privateState();
    const { code, stdout } = await apply([{ [module]: args }]);
    expect(stdout).toContain('could have planted');
    expect([code, await privateState()]).toEqual([2, before]);
  });

  test('recursion passes them over', async () => {
    const before = await privateState();
    const { code } = await apply([{ file: { path: '/home/ana', owner: 'ana', mode: 'g+w', recurse: true } }]);
    expect([code, await privateState()]).toEqual([0, before]);
  });

  test('recursion that gives the tree to root passes them over, in the second run too', async () => {
    await host.sh(`install -d -o ana /srv/upload; su ana -c 'ln -s /srv/private/key /srv/upload/file'`);
    const before = await privateState();
    const task = { file: { path: '/srv/upload', owner: 'root', mode: '0755', recurse: true } };
    const { code } = await apply([task, task]);
    expect([code, await privateState()]).toEqual([0, before]);
  });

  test("one that stays among the user's own files is followed", async () => {
    await apply([{ copy: { dest: '/home/ana/current/env', content: 'x' } }]);
    expect(host.read('/home/ana/releases/1/env')).toBe('x');
  });
});

describe('become', () => {
  const identify = (user) => [
    { command: 'id', become: true, become_user: user, register: 'id' },
    { debug: { var: 'id.stdout' } },
  ];

  test('gives up root for good, in one process for each user', async () => {
    const task = { shell: 'grep -E "^(Uid|CapEff)" /proc/$PPID/status; echo $PPID', become: true, become_user: 'cy' };
    const { stdout } = await apply([
      { ...task, register: 'a' },
      { ...task, register: 'b' },
      { assert: { that: 'a.stdout == b.stdout' } },
      { debug: { var: 'a.stdout' } },
    ]);
    expect(stdout).toMatch(/Uid:(\\t1002){4}\\nCapEff:\\t0{16}/);
    expect(stdout).toContain('failed=0');
  });

  test.each([
    ['root', 'cy', 'cy 1002 /home/cy /home/cy cy cy'],
    ['ana', 'root', 'root 0 /root /root root root'],
  ])('gathers facts for %s as %s', async (user, other, expected) => {
    host.write('/etc/ansible/facts.d/who.fact', '#!/bin/sh\necho "\\"$(id -un)\\""\n');
    await host.sh('chmod -R a+rx /etc/ansible');
    const names = ['user_id', 'effective_user_id', 'user_dir', 'env.HOME', 'env.USER', 'local.who'];
    const msg = names.map((name) => `{{ ansible_${name} }}`).join(' ');
    const { stdout } = await apply([{ setup: {}, become: true, become_user: other }, { debug: { msg } }], { user });
    expect(stdout).toContain(`"msg": "${expected}"`);
  });

  test('sees a group that the user has just joined', async () => {
    const { stdout } = await apply([...identify('cy'), { command: 'usermod -aG crew cy' }, ...identify('cy')]);
    expect(stdout.match(/groups=.*/g).map((groups) => groups.includes('crew'))).toEqual([false, true]);
  });

  test('goes through sudo for anyone but root', async () => {
    const { stdout } = await apply([...identify('root'), ...identify('cy')], { user: 'ana' });
    expect(stdout.match(/uid=\S+/g)).toEqual(['uid=0(root)', 'uid=1002(cy)']);
  });

  test.each([
    ['', 'Missing sudo password'],
    ['-e ansible_become_password=wrong', 'Incorrect sudo password'],
    ['-e ansible_become_password=opensesame', 'uid=0(root)'],
  ])("with sudo's password as '%s'", async (flags, said) => {
    expect((await apply(identify('root'), { user: 'bo', flags })).stdout).toContain(said);
  });
});
