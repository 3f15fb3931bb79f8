import { playOf } from '#shared/playbook/model.ts';
import { unnamedPeerKey, unreachedSecret } from '#shared/scope/refusals.ts';
import type { Position } from '#shared/source/position.ts';
import { followName, namesAt } from './follow.ts';
import { SELF, type Subject, withAll } from './possible.ts';
import { ask, guessing, need, type Site, tell } from './site.ts';
import { holdsSecret } from './survey.ts';
import { fits, isBlind, isKnown, toGlob, UNKNOWN } from './unknown.ts';

const FACTS = 'ansible_facts';

/** `varnames` gives names for the host to choose from. That reaches no secret of such a name. */
export function followListedNames(site: Site, test: (name: string) => boolean, at: Position | undefined): void {
  for (const name of namesAt(site).filter(test)) {
    const then = (secret: boolean, branch: Site): void =>
      followName(secret ? guessing(branch, { of: 'variable', at }) : branch, name, [], at);
    ask(site, (view) => view.definitions(name).some(holdsSecret), String, then);
  }
}

function followOwn(site: Site, name: string, at: Position | undefined): void {
  if (isKnown(name)) followName(site, name, [], at);
  else if (!isBlind(name)) {
    const here = guessing(site, { of: 'variable', at });
    for (const each of namesAt(site)) if (fits(each, name)) followName(here, each, [], at);
  } else if (!site.cohort.grants.some(({ from, secrets }) => from === undefined && secrets.length > 0)) {
    tell(site, {
      level: 'note',
      message: 'only the host knows which variable this reads, so no secret is sent for it',
      at,
      hint: unreachedSecret('NAME').hint,
    });
  }
}

/** `vars[name]` and `lookup('vars', name)`. */
export function followDynamicName(site: Site, names: Subject, at: Position | undefined): void {
  withAll(site, names, (texts, here) => texts.map((name) => followOwn(here, name, at)));
}

function needKeys(
  site: Site,
  owners: readonly string[],
  keys: readonly string[],
  guessed: boolean,
  at: Position | undefined,
): void {
  const others = owners.every(isKnown) ? owners.filter((owner) => owner !== SELF) : undefined;
  const followAll = (here: Site): void => {
    for (const key of keys.filter((each) => !each.startsWith(FACTS)))
      followOwn({ ...here, hostOnly: true, members: undefined }, key, at);
  };
  if (!others || others.length < owners.length) followAll(site);
  else {
    const named = new Set(others);
    ask(
      site,
      (view) => view.isAmong(named),
      String,
      (isOne, branch) => isOne && followAll(branch),
    );
  }
  for (const key of others?.length === 0 ? [] : keys) {
    const blind = isBlind(key.replace(`${FACTS}.`, ''));
    if (blind && !site.cohort.grants.some(({ from }) => from !== undefined)) {
      const { hint } = unnamedPeerKey('HOSTS', key === UNKNOWN ? undefined : `${FACTS}.*`);
      tell(site, {
        level: 'warning',
        message: "this reads other hosts' variables without naming them, so they are not sent",
        at,
        hint,
      });
    } else if (!blind) {
      const glob = isKnown(key) ? key : toGlob(key);
      need(site, {
        kind: 'peer',
        owners: others,
        key: glob,
        guessed: guessed || !isKnown(key),
        folder: playOf(site.level).folder,
        at,
      });
    }
  }
}

/** `hostvars[owner][key]`. Where the keys are not written beside it, the members that are read later stand in. */
export function followHostvars(
  site: Site,
  owner: Subject,
  [key, fact]: readonly Subject[],
  at: Position | undefined,
): void {
  const members = site.members ?? [UNKNOWN];
  const ofFacts = (names: readonly string[]): string[] =>
    names.filter((name) => name !== FACTS).map((name) => `${FACTS}.${name}`);
  const withOwners = (owners: string[], here: Site): void => {
    if (!key) {
      needKeys(
        here,
        owners,
        [...members.filter((name) => name !== FACTS), ...(members.includes(FACTS) ? ofFacts(members) : [])],
        members.length > 1,
        at,
      );
      return;
    }
    withAll(here, key, (keys, branch) => {
      needKeys(
        branch,
        owners,
        keys.filter((name) => name !== FACTS),
        keys.length > 1,
        at,
      );
      if (keys.includes(FACTS))
        withAll(branch, fact ?? (() => [...members]), (facts, last) =>
          needKeys(last, owners, ofFacts(facts), !fact, at),
        );
    });
  };
  withAll(site, (possible) => owner(Object.assign(possible, { widely: true })), withOwners, SELF);
}
