import type { Host } from '../../../host/host.ts';

const STATUS = '/var/lib/dpkg/status';
const MARKS = '/var/lib/apt/extended_states';

/** What dpkg knows of one package. */
export interface Recorded {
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

/** The first line of a control file's field. */
export function field(stanza: string, name: string): string | undefined {
  return new RegExp(`^${name}: *(.*)`, 'm').exec(stanza)?.[1];
}

function contentOf(host: Host, path: string): Buffer {
  return host.cached(path, [path], () => host.read(path) ?? Buffer.alloc(0));
}

/** dpkg's status is a megabyte or more, so it is searched as bytes and only the stanzas asked for are decoded. */
function stanzasOf(content: Buffer, name: string): string[] {
  const heading = `Package: ${name}\n`;
  const found: string[] = [];
  for (let at = content.indexOf(heading); at !== -1; at = content.indexOf(heading, at + 1)) {
    if (at > 0 && content[at - 1] !== 10) continue;
    const end = content.indexOf('\n\n', at);
    found.push(content.toString('latin1', at, end === -1 ? undefined : end));
  }
  return found;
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
  return host.cached('native architecture', [STATUS], () =>
    field(stanzasOf(contentOf(host, STATUS), 'dpkg')[0] ?? '', 'Architecture'),
  );
}

/** Takes `name` or `name:architecture`. */
export function recorded(host: Host, qualified: string): Recorded | undefined {
  const [name = '', wanted = nativeArchitecture(host)] = qualified.split(':');
  return stanzasOf(contentOf(host, STATUS), name)
    .map(recordOf)
    .find(({ architecture }) => architecture === wanted || architecture === 'all');
}

export function allRecorded(host: Host): Recorded[] {
  return contentOf(host, STATUS).toString().split('\n\n').filter(Boolean).map(recordOf);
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
  return stanzasOf(contentOf(host, MARKS), name).some(
    (stanza) =>
      field(stanza, 'Auto-Installed') === '1' &&
      (architecture === 'all' || field(stanza, 'Architecture') === architecture),
  );
}
