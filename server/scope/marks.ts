import { CONNECTION_SECRET, connectionSecret, unreachedSecret } from '#shared/scope/refusals.ts';
import { locate, positionOf } from '#shared/source/position.ts';
import { isDict, type Raw, type RawDict, type Scalar, Secret } from '#shared/values/value.ts';
import { VaultValue } from '#shared/vault/vault.ts';
import { type Encoded, encode } from '#shared/wire/codec.ts';
import { DICT_METHODS } from './follow.ts';
import type { Path, SecretNeed } from './needs.ts';
import type { Survey } from './survey.ts';

function secretsIn(raw: Raw): Secret[] {
  // Opening one is slow by design, and it holds only text.
  if (raw instanceof VaultValue) return [raw];
  if (raw instanceof Secret) return [raw, ...secretsIn(raw.open())];
  return isDict(raw) || Array.isArray(raw) ? [...raw.values()].flatMap(secretsIn) : [];
}

/** A dict with other members, which keeps the first one's positions. */
function mapped(dict: RawDict, change: (key: Scalar, member: Raw) => Raw): RawDict {
  const copy: RawDict = new Map([...dict].map(([key, member]) => [key, change(key, member)]));
  const at = positionOf(dict);
  if (at) locate(copy, at, new Map([...dict.keys()].map((key) => [key, positionOf(dict, key) ?? at])));
  return copy;
}

/** The secrets that a host reaches, and which parts of each. */
export class SecretMarks {
  private readonly survey: Survey;
  private readonly paths = new Map<Secret, Path[]>();

  constructor(survey: Survey, needs: readonly SecretNeed[]) {
    this.survey = survey;
    for (const { secret, path } of needs) this.paths.getOrInsert(secret, []).push(path);
  }

  has(secret: Secret): boolean {
    return this.paths.has(secret);
  }

  private secretsOf(variables: RawDict): ReadonlySet<Secret> {
    return this.survey.remember(variables, 'secrets', () => new Set(secretsIn(variables)));
  }

  /** A dict of variables in which all that the host does not reach is Withheld. It is one object for hosts that reach the same. */
  encode(variables: RawDict): Encoded {
    const { survey } = this;
    const inside = this.secretsOf(variables);
    const marked = [...this.paths].filter(([secret]) => inside.has(secret));
    const key = marked
      .map(
        ([secret, paths]) =>
          `${survey.idOf(secret)} ${[...new Set(paths.map((path) => JSON.stringify(path.map(String))))].sort()}`,
      )
      .sort();
    return survey.remember(variables, `encoded ${key}`, () => {
      const sent = mapped(variables, (name, raw) =>
        CONNECTION_SECRET.test(String(name)) ? connectionSecret(String(name)) : this.pruned(raw, String(name)),
      );
      return encode(sent, survey.root);
    });
  }

  private pruned(raw: Raw, name: string): Raw {
    if (raw instanceof Secret) {
      const paths = this.paths.get(raw);
      const part = paths && this.part(raw.open(), paths, name);
      return part === undefined ? unreachedSecret(name) : new Secret(() => part);
    }
    if (Array.isArray(raw)) return raw.map((item) => this.pruned(item, name));
    return isDict(raw) ? mapped(raw, (_, member) => this.pruned(member, name)) : raw;
  }

  private part(raw: Raw, paths: readonly Path[], name: string): Raw {
    const isWhole = ([key]: Path): boolean =>
      key === undefined || (isDict(raw) && !raw.has(key) && DICT_METHODS.has(String(key)));
    if (!isDict(raw) || paths.some(isWhole)) return this.pruned(raw, name);
    return mapped(raw, (key, member) => {
      const below = paths.filter(([first]) => first === key).map((path) => path.slice(1));
      return below.length > 0 ? this.part(member, below, name) : unreachedSecret(name);
    });
  }
}
