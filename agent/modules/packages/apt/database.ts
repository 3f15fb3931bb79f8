import type { Host } from '../../../host/host.ts';
import { allStanzas, field, stanzasWith } from './stanzas.ts';

const STATUS = '/var/lib/dpkg/status';
const MARKS = '/var/lib/apt/extended_states';

/** What dpkg knows of one package. */
interface Recorded {
  readonly name: string;
  readonly architecture: string;
  readonly version: string;
  readonly section: string | undefined;
  readonly provides: string;
  /** install, hold, deinstall or purge. */
  readonly selection: string;
  /** installed, config-files, half-configured and so on. */
  readonly state: string;
}

function stanzasAbout(host: Host, path: string, name: string): readonly string[] {
  return stanzasWith(host, path, `Package: ${name}`);
}

function recordOf(stanza: string): Recorded {
  const [selection = '', , state = ''] = field(stanza, 'Status')?.split(' ') ?? [];
  return {
    name: field(stanza, 'Package') ?? '',
    architecture: field(stanza, 'Architecture') ?? '',
    version: field(stanza, 'Version') ?? '',
    section: field(stanza, 'Section'),
    provides: field(stanza, 'Provides') ?? '',
    selection,
    state,
  };
}

export function nativeArchitecture(host: Host): string | undefined {
  return field(stanzasAbout(host, STATUS, 'dpkg')[0] ?? '', 'Architecture');
}

/** Takes `name` or `name:architecture`. */
export function recorded(host: Host, qualified: string): Recorded | undefined {
  const [name = '', wanted = nativeArchitecture(host)] = qualified.split(':');
  return stanzasAbout(host, STATUS, name)
    .map(recordOf)
    .find(({ architecture }) => architecture === wanted || architecture === 'all');
}

export function allRecorded(host: Host): Recorded[] {
  return allStanzas(host, STATUS).map(recordOf);
}

/** The name that apt knows it by. */
export function qualifiedName(host: Host, { name, architecture }: Recorded): string {
  return architecture === 'all' || architecture === nativeArchitecture(host) ? name : `${name}:${architecture}`;
}

export function hasFiles({ state }: Recorded): boolean {
  return state !== 'not-installed' && state !== 'config-files';
}

/** Whether it came only as a dependency, so that autoremove may take it. */
export function isAutomatic(host: Host, { name, architecture }: Recorded): boolean {
  return stanzasAbout(host, MARKS, name).some(
    (stanza) =>
      field(stanza, 'Auto-Installed') === '1' &&
      (architecture === 'all' || field(stanza, 'Architecture') === architecture),
  );
}
