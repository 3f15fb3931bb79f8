import type { RawDict } from '#shared/values/value.ts';
import { bool, int, path, strings } from '../module/params.ts';
import { defineAction } from './action.ts';

const PARAMS = {
  gather_subset: strings('The groups of facts to gather, and after `!` those to leave out.', { default: ['all'] }),
  gather_timeout: int('Seconds that one group may take.', { default: 10 }),
  filter: strings('Patterns for the names of the facts to keep.', { default: [] }),
  fact_path: path('The folder of local facts.', { default: '/etc/ansible/facts.d' }),
};

const UNPREFIXED = /^(ansible_local|gather_subset|module_setup)$/;

export const setup = defineAction({
  name: 'ansible.builtin.setup',
  summary: "Gather the host's facts. Each group is read when first used, or before the next change.",
  params: PARAMS,
  connects: true,
  async perform(args, { run, evaluation, environment }) {
    const { gatherFacts } = await import('../facts/gather.ts');
    const gathering = gatherFacts({
      subset: args.gather_subset,
      filter: args.filter,
      factPath: args.fact_path,
      timeoutSeconds: args.gather_timeout,
      environment: { ...run.environment, ...environment },
    });
    run.unsettled.push(gathering);
    const facts: RawDict = new Map();
    for (const [name, fact] of gathering.facts)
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
