import { describePosition } from '#shared/source/explanation.ts';
import { isDict, type Raw, type RawDict, Secret, Template } from '#shared/values/value.ts';
import { written } from '#shared/values/written.ts';
import { Ladder } from '#shared/variables/ladder.ts';
import type { Layer } from '#shared/variables/layer.ts';
import { decodeTrusted } from '#shared/wire/codec.ts';
import type { RunArguments, WireLayer } from '#shared/wire/content.ts';
import type { Fleet } from '../fleet.ts';
import { REVISION_ROOT } from '../publishing/job.ts';
import { storedShare } from '../publishing/shares.ts';
import type { HostSummary } from '../routes/shapes.ts';

interface ShownVariable {
  readonly name: string;
  /** The winner first. */
  readonly definitions: { value: string; origin: string }[];
}

/** Not every password is in the vault. */
const TELLING_NAME = /pass(w|phrase|$|_)|pwd|secret|token|credential|private|(^|_)key$|api_?key/i;
const TELLING_TEXT = /:\/\/[^/\s:@]*:[^/\s@]+@|PRIVATE KEY-----/;
const MASK = new Secret(() => null);

/** No name tells that a webhook's address is a secret. So text is for admins, who could have any host print it. */
function masked(name: unknown, raw: Raw, admin: boolean): Raw {
  if (raw instanceof Template && /^\{\{\s*[a-z_]\w*\s*\}\}$/i.test(raw.source)) return raw;
  if (typeof raw === 'boolean' || raw === null) return raw;
  const text = raw instanceof Template ? raw.source : raw;
  if (TELLING_NAME.test(String(name)) || (typeof text === 'string' && (!admin || TELLING_TEXT.test(text)))) return MASK;
  if (Array.isArray(raw)) return raw.map((item) => masked('', item, admin));
  return isDict(raw) ? new Map([...raw].map(([key, member]) => [key, masked(key, member, admin)])) : raw;
}

function decoded({ name, values }: WireLayer): Layer {
  return { name, values: decodeTrusted(values, REVISION_ROOT) as RawDict };
}

/** The variables that the inventory and `-e` give a host. What `-e` gave may be secret, so it is never shown. */
export async function variablesOf(
  fleet: Fleet,
  { host, target_revision: revision }: HostSummary,
  admin: boolean,
): Promise<ShownVariable[]> {
  const content = revision === null ? undefined : (await storedShare(fleet, revision, host))?.content;
  if (!content) return [];
  const layers = await Promise.all(content.layers.map((hash) => fleet.blobs.readJson<WireLayer>(hash)));
  const extra = (await fleet.blobs.readJson<RunArguments>(content.run)).extraVariables.map(decoded);
  // A file that lies beside both the inventory and the playbook stands on two rungs, and is shown once.
  const texts = layers.map(({ values }) => JSON.stringify(values));
  const own = layers
    .filter(
      (layer, i) => layer.host === undefined && layer.group === undefined && texts.lastIndexOf(texts[i] ?? '') === i,
    )
    .map(decoded);
  const ladder = new Ladder([...own, ...extra], false);
  return [...ladder.names()].sort().map((name) => ({
    name,
    definitions: ladder.definitions(name).map(({ layer, raw, at }) =>
      extra.some((each) => each === layer)
        ? { value: written(MASK), origin: '-e' }
        : {
            value: written(masked(name, raw, admin)).replaceAll(REVISION_ROOT, '.'),
            origin: at ? describePosition(at, REVISION_ROOT) : layer.name,
          },
    ),
  }));
}
