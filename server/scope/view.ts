import { asList } from '#shared/playbook/keywords.ts';
import { type Level, playOf } from '#shared/playbook/model.ts';
import { isFactName } from '#shared/scope/refusals.ts';
import type { Outside, TemplateSetting } from '#shared/templating/setting.ts';
import { Templar } from '#shared/templating/templar.ts';
import { isDict, type Raw, type RawDict, Secret, sourceOf, Template } from '#shared/values/value.ts';
import type { Ladder } from '#shared/variables/ladder.ts';
import type { Setter } from './needs.ts';
import type { Site } from './site.ts';
import { Unsettled } from './unknown.ts';

/** What the run itself defines, and the facts that modules other than `setup` give. */
const OF_THE_RUN =
  /^(hostvars|vars|play_hosts|role_names|role_uuid|packages|services|getent_\w+|discovered_\w+|module_setup|gather_subset|(facter|ohai)_\w+|template_\w+)$/;
const VOLATILE = /\b(now\s*\(|random|shuffle|strftime\b)/;

export function isOfTheRun(name: string): boolean {
  return isFactName(name) || OF_THE_RUN.test(name);
}

/** Whether text gives another value each time that it is evaluated. */
function isVolatile(source: string): boolean {
  return VOLATILE.test(source) && !/\bseed\s*=/.test(source);
}

export function holdsVolatile(raw: Raw | undefined): boolean {
  if (raw instanceof Secret) return holdsVolatile(raw.open());
  if (Array.isArray(raw) || isDict(raw)) return [...raw.values()].some(holdsVolatile);
  return raw instanceof Template && isVolatile(raw.source);
}

export function loopNameOf({ keywords }: Level): string {
  const control = keywords.get('loop_control');
  return (isDict(control) && sourceOf(control.get('loop_var'))) || 'item';
}

/** One host's variables at one place, as far as the revision settles them. Anything else throws Unsettled. */
export class View {
  readonly site: Site;
  readonly host: string;
  /** Variables that outrank all others, such as an item. */
  readonly bound: RawDict;
  private readonly origin: View | undefined;
  /** Something that was read may differ for another host of the cohort. */
  personal = false;
  /** The loop's item was asked for. */
  wantsItem = false;
  /** What was read of secrets. */
  readonly secrets: Set<Raw> = new Set();
  readonly ladder: Ladder;
  private made: Templar | undefined;

  constructor(site: Site, host: string, bound: RawDict = new Map(), origin: View | undefined = undefined) {
    this.site = site;
    this.host = host;
    this.bound = bound;
    this.origin = origin;
    const { cohort, level, hostOnly } = site;
    this.ladder = cohort.ladder(hostOnly ? undefined : level, host, playOf(level).folder);
  }

  with(bound: RawDict): View {
    return new View(this.site, this.host, new Map([...this.bound, ...bound]), this.origin ?? this);
  }

  get templar(): Templar {
    this.made ??= this.templarWith(this.site.cohort.survey.outside);
    return this.made;
  }

  templarWith(outside: Outside): Templar {
    const { cohort, level } = this.site;
    const secrecy = { secret: false, read: (this.origin ?? this).secrets };
    const setting: TemplateSetting = {
      ...cohort.scopes.templar(this.ladder, level, secrecy).setting,
      outside,
      project: cohort.survey.sealed,
    };
    const names = (): never => {
      throw new Unsettled();
    };
    return new Templar({ get: (name) => this.settled(name), names }, setting);
  }

  /** Asks something of the same host at another place. */
  from<T>(site: Site, question: (view: View) => T): T {
    const [there, here] = [new View(site, this.host), this.origin ?? this];
    const answer = question(there);
    here.personal ||= there.personal;
    for (const secret of there.secrets) here.secrets.add(secret);
    return answer;
  }

  /** The tasks that may set a variable, if they are all plain `set_fact`s and nothing else at run time can. */
  settersOf(name: string): Setter[] | undefined {
    const { cohort, unknown } = this.site;
    const all = cohort.changes.assignments.filter((each) => each.name === name || each.name === '*');
    const setters = all.flatMap(({ setter }) => setter ?? []);
    const plain = all.length > 0 && setters.length === all.length;
    return plain && !isOfTheRun(name) && !unknown.has(name) ? setters : undefined;
  }

  isAmong(hosts: ReadonlySet<string>): boolean {
    this.personal = true;
    return hosts.has(this.host);
  }

  isItem(name: string): boolean {
    return !this.bound.has(name) && this.site.loop !== undefined && name === loopNameOf(this.site.loop);
  }

  /** Each definition that the host may find in force, leaving aside what tasks set. */
  definitions(name: string): Raw[] {
    const { survey, possibleLayers, scopes } = this.site.cohort;
    if (survey.personal.has(name)) (this.origin ?? this).personal = true;
    const written = this.ladder.definitions(name).map(({ raw }) => raw);
    const possible = possibleLayers
      .filter(({ values }) => values.has(name))
      .map(({ values }) => values.get(name) ?? null);
    return [...(scopes.config.mergesDicts ? written : written.slice(0, 1)), ...possible];
  }

  /** Whether only the host can know the variable, however it is defined. */
  isRunTime(name: string): boolean {
    const { cohort, unknown } = this.site;
    const regrouped = cohort.changes.groups.length > 0 && name === 'group_names';
    return isOfTheRun(name) || regrouped || unknown.has(name) || cohort.changes.assigned.has(name);
  }

  private settled(name: string): Raw | undefined {
    if (this.bound.has(name)) return this.bound.get(name);
    if (this.isItem(name)) (this.origin ?? this).wantsItem = true;
    const { survey, possibleLayers, changes } = this.site.cohort;
    if (this.isItem(name) || this.isRunTime(name) || possibleLayers.some(({ values }) => values.has(name)))
      throw new Unsettled();
    if (survey.personal.has(name)) (this.origin ?? this).personal = true;
    const raw = this.ladder.get(name);
    if (raw === undefined ? changes.assigned.has('*') : holdsVolatile(raw)) throw new Unsettled();
    return name === 'groups' && changes.groups.length > 0 ? this.settledGroups(raw as RawDict) : raw;
  }

  /** `groups`, in which those that the host may yet join are not settled. */
  private settledGroups(groups: RawDict): RawDict {
    const unsettled = new Secret(() => {
      throw new Unsettled();
    });
    return new Map([
      ...groups,
      ...asList([...this.site.cohort.changes.groups]).map((name) => [name, unsettled] as const),
    ]);
  }
}
