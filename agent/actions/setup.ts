import { playOf } from '#shared/playbook/model.ts';
import { Deferred, type RawDict } from '#shared/values/value.ts';
import type { GatherOptions } from '../facts/gather.ts';
import { bool, int, path, strings } from '../module/params.ts';
import { type ActionContext, defineAction } from './action.ts';

const PARAMS = {
  gather_subset: strings('The groups of facts to gather, and after `!` those to leave out.', { default: ['all'] }),
  gather_timeout: int('Seconds that one group may take.', { default: 10 }),
  filter: strings('Patterns for the names of the facts to keep.', { default: [] }),
  fact_path: path('The folder of local facts.', { default: '/etc/ansible/facts.d' }),
};

const UNPREFIXED = /^(ansible_local|gather_subset|module_setup)$/;

/** The facts that depend on who reads them, when root reads the rest. */
const PERSONAL =
  /^(user_(id|uid|gid|gecos|dir|shell)|(real|effective)_(user|group)_id|env|ansible_local|system_capabilities\w*)$/;

/** Takes out of `facts` those that the task's user has to read, and reads them now in that user's process. */
async function gatherAsUser(facts: RawDict, options: GatherOptions, { run, become }: ActionContext): Promise<RawDict> {
  const other = become && (await run.modules.processFor(become));
  if (!other) return new Map();
  const isRoot = process.getuid?.() === 0;
  const names = [...facts].flatMap(([name, fact]) => (fact instanceof Deferred ? String(name) : []));
  const filter = names.filter((name) => !isRoot || PERSONAL.test(name));
  for (const name of filter) facts.delete(name);
  return filter.length > 0 ? other.gather({ ...options, filter }) : new Map();
}

export const setup = defineAction({
  name: 'ansible.builtin.setup',
  summary: "Gather the host's facts. Each group is read when first used, or before the next change.",
  params: PARAMS,
  connects: true,
  async perform(args, context) {
    const { run, task, evaluation } = context;
    // Where a task would start under Ansible: beside the playbook when local, and at home over SSH, as on an agent.
    const start = run.safeguards ? run.environment.HOME : playOf(task).folder;
    const environment = { PWD: start ?? '/', ...context.environment };
    const { gatherFacts } = await import('../facts/gather.ts');
    const options = {
      subset: args.gather_subset,
      filter: args.filter,
      factPath: args.fact_path,
      timeoutSeconds: args.gather_timeout,
      environment,
    };
    const gathering = gatherFacts({ ...options, environment: { ...run.environment, ...environment } });
    const theirs = await gatherAsUser(gathering.facts, options, context);
    run.unsettled.push(gathering);
    const facts: RawDict = new Map();
    for (const [name, fact] of [...gathering.facts, ...theirs])
      facts.set(UNPREFIXED.test(String(name)) ? name : `ansible_${name}`, fact);
    return { result: { ansible_facts: evaluation.templar.resolve(facts) }, gains: { facts } };
  },
});

export const gatherFacts = defineAction({
  name: 'ansible.builtin.gather_facts',
  summary: 'The same as `setup`; a play runs it first.',
  connects: true,
  params: { ...PARAMS, parallel: bool('Has no effect: there is one gatherer.') },
  perform: (args, context) => setup.perform(args, context),
});
