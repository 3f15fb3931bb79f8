import { defineModule, fail } from '../../module/module.ts';
import { choice, str } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';

/** Each capability with its flags in order, from clauses such as `cap_chown,cap_kill=ep` and `cap_kill+i`. */
function applyClauses(flags: Map<string, string>, clauses: string): Map<string, string> {
  for (const [, names = '', actions = ''] of clauses.toLowerCase().matchAll(/(?:^|\s)([\w,]+)((?:[-+=][eip]*)+)/g)) {
    for (const name of names.split(',')) {
      for (const [, operator, letters = ''] of actions.matchAll(/([-+=])([eip]*)/g)) {
        const had = operator === '=' ? '' : (flags.get(name) ?? '');
        const holds = (letter: string): boolean => (letters.includes(letter) ? operator !== '-' : had.includes(letter));
        flags.set(name, ['e', 'i', 'p'].filter(holds).join(''));
      }
    }
  }
  return flags;
}

function print(flags: Map<string, string>): string {
  return [...flags]
    .flatMap(([name, letters]) => (letters ? `${name}=${letters}` : []))
    .sort()
    .join(' ');
}

export default defineModule({
  name: 'community.general.capabilities',
  summary: "Manage one of a program's Linux capabilities.",
  notes: [
    '`cap_x+ep` is `ok` once it is set. Ansible reports a change each time, since `getcap` prints it as `cap_x=ep`.',
  ],
  params: {
    path: str('The program.', { required: true, aliases: ['key'] }),
    capability: str('Its name and flags, as `cap_net_bind_service=ep`. The name is enough to remove it.', {
      required: true,
      aliases: ['cap'],
    }),
    state: choice('Whether it should have it.', ['present', 'absent'], { default: 'present' }),
  },

  async *converge({ path: given, capability, state }, host) {
    const path = host.realPath(given.trim());
    if (!host.exists(path)) fail(`Unable to get capabilities of ${given}: there is no such file`);
    if (state === 'present' && !/^[\w,]+([-+=][eip]*)+$/i.test(capability.trim()))
      fail(`'${capability}' needs an operator and flags, as in '=ep'`);
    const current = applyClauses(new Map(), (await ask(host, [program(host, 'getcap'), path])).slice(path.length));
    const cleared = applyClauses(new Map(current), `${capability.trim().replace(/[-+=].*/, '')}=`);
    const wanted = print(state === 'present' ? applyClauses(cleared, capability) : cleared);
    host.manages(path);
    if (wanted === print(current)) return { state };
    const done = yield* run([program(host, 'setcap'), wanted || '-r', path]);
    return { state, msg: 'capabilities changed', stdout: done?.stdout };
  },
});
