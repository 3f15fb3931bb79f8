import { toJson } from '#shared/python/json.ts';
import { str as text } from '#shared/python/repr.ts';
import type { Value } from '#shared/values/value.ts';
import type { Host } from '../../../host/host.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, raw, str } from '../../../module/params.ts';
import { program, run } from '../../../module/run.ts';
import { allStanzas, field, stanzasWith } from './stanzas.ts';

const FOLDER = '/var/cache/debconf';
const HIDDEN = '(password omitted)';

interface Answer {
  readonly value: string;
  readonly seen: boolean;
  readonly secret: boolean;
}

/** The questions that a package owns. One with no answer yet has its template's default. */
function answersOf(host: Host, owner: string): Map<string, Answer> {
  const answers = new Map<string, Answer>();
  for (const file of ['config.dat', 'passwords.dat'].filter((name) => host.can(`${FOLDER}/${name}`, 4))) {
    for (const stanza of allStanzas(host, `${FOLDER}/${file}`)) {
      if (!field(stanza, 'Owners')?.split(', ').includes(owner)) continue;
      const template = (): string =>
        stanzasWith(host, `${FOLDER}/templates.dat`, `Name: ${field(stanza, 'Template')}`)[0] ?? '';
      const value = (field(stanza, 'Value') ?? field(template(), 'Default') ?? '').trim();
      const seen = field(stanza, 'Flags')?.includes('seen') ?? false;
      answers.set(field(stanza, 'Name') ?? '', { value, seen, secret: file === 'passwords.dat' });
    }
  }
  return answers;
}

function written(value: Value, vtype: string | undefined): string {
  if (vtype === 'multiselect' && Array.isArray(value)) return value.map(text).sort().join(', ');
  return vtype === 'boolean' || vtype === 'seen' ? text(value).toLowerCase() : text(value);
}

function holds(answer: Answer, value: string, vtype: string | undefined): boolean {
  const ordered = (list: string): string =>
    list
      .split(/\s*,\s*/)
      .sort()
      .join();
  if (vtype === 'seen') return String(answer.seen) === value;
  if (vtype === 'multiselect') return ordered(answer.value) === ordered(value);
  return written(answer.value, vtype) === value.trim();
}

export default defineModule({
  name: 'ansible.builtin.debconf',
  summary: "Answer a Debian package's question ahead of time, or list its answers.",
  notes: ['It does not reconfigure the package.'],
  params: {
    name: str('The package.', { required: true, aliases: ['pkg'] }),
    question: str('The question, such as `postfix/mailname`.', { aliases: ['selection', 'setting'] }),
    vtype: choice("The answer's type.", [
      'boolean',
      'error',
      'multiselect',
      'note',
      'password',
      'seen',
      'select',
      'string',
      'text',
      'title',
    ]),
    value: raw('The answer. A `multiselect` may have a list.', { aliases: ['answer'] }),
    unseen: bool('Leave the question marked as not yet asked.', { default: false }),
  },
  rules: { together: [['question', 'vtype', 'value']] },

  async *converge({ name, question, vtype, value = '', unseen }, host) {
    const answers = answersOf(host, name);
    const shown = new Map([...answers].map(([key, answer]) => [key, answer.secret ? HIDDEN : answer.value]));
    const [answer, wanted] = [answers.get(question ?? ''), written(value, vtype)];
    if (question === undefined || (answer && holds(answer, wanted, vtype))) return { current: shown, msg: '' };
    if (/\s/.test(name + question) || /\n./.test(wanted))
      fail('debconf takes no space in a name, and no second line in a value');

    const now = vtype === 'password' || answer?.secret ? HIDDEN : wanted;
    const print = (state: Map<string, string>): string => `${toJson(state, { indent: 4, sortKeys: true })}\n`;
    // Ansible gives the question alone if it is known, and else all the others beside it.
    const previous = new Map(answer ? [] : shown).set(question, shown.get(question) ?? '');
    const diff = { before: print(previous), after: print(new Map(previous).set(question, now)) };
    const stdin = `${name} ${question} ${vtype} ${wanted}\n`;
    const done = yield* run([program(host, 'debconf-set-selections'), ...flags({ '-u': unseen })], { stdin, diff });
    return {
      current: { [question]: now },
      previous,
      msg: done?.stdout ?? '',
    };
  },
});
