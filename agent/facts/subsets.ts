import { TowlineError, Unsupported } from '#shared/source/error.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import type { FactGroup } from './machine.ts';

/** What `!all` leaves. */
const MINIMAL = `apparmor caps cmdline date_time distribution dns env fips local lsb pkg_mgr platform python selinux
  service_mgr ssh_pub_keys user`.split(/\s+/);

/** What `all` still gives beside `!min`: Ansible reaches these by their facts' own names too. */
const KEPT_BY_ALL = ['user', 'caps', 'ssh_pub_keys'];

/** Subsets that bring others with them. */
const BRINGS: Readonly<Record<string, readonly string[]>> = {
  hardware: ['platform'],
  network: ['platform', 'distribution'],
  pkg_mgr: ['distribution'],
  service_mgr: ['platform', 'distribution'],
};

/** Names of subsets that are not also the name of a fact. */
const ALIASES = { effective_group_ids: 'user', ssh_host_pub_keys: 'ssh_pub_keys' };

/** Other tools' facts. They may be left out, as they always are. */
const FOREIGN = ['facter', 'ohai'];

/** The groups that `gather_subset` asks for. A fact's name stands for its whole subset. */
export function selectGroups(groups: readonly FactGroup[], asked: readonly string[]): FactGroup[] {
  if (asked.every((name) => name === 'all')) return [...groups];
  const subsets = new Map(groups.flatMap(({ subset, names }) => [subset, ...names].map((name) => [name, subset])));
  for (const [alias, subset] of Object.entries(ALIASES)) subsets.set(alias, subset);
  const expand = (name: string): readonly string[] => {
    if (name === 'min') return MINIMAL;
    if (name === 'all') return [...subsets.values()];
    const subset = subsets.get(name);
    if (subset !== undefined) return [subset];
    if (FOREIGN.includes(name))
      throw new Unsupported(`facts from ${name} are not gathered`, { hint: 'Call it from a script in facts.d.' });
    const hint = didYouMean(name, subsets.keys());
    throw new TowlineError(`Bad subset '${name}' given to gather_subset`, { hint });
  };
  const wanted = asked.filter((name) => !name.startsWith('!'));
  const unwanted = asked.filter((name) => name.startsWith('!')).map((name) => name.slice(1));
  const everything = wanted.includes('all') && !unwanted.includes('all');
  const minimal = MINIMAL.filter((subset) => !(everything && KEPT_BY_ALL.includes(subset)));
  const excluded = unwanted.flatMap((name) => (name === 'min' ? minimal : name));
  const named = wanted.filter((name) => name !== 'all' && name !== 'min').flatMap(expand);
  const implied = expand(everything ? 'all' : 'min');
  const chosen = [...named, ...implied.filter((subset) => !excluded.includes(subset))];
  const all = new Set(chosen.flatMap((subset) => [subset, ...(BRINGS[subset] ?? [])]));
  return groups.filter(({ subset }) => all.has(subset));
}
