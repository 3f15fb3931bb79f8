import { remembered } from '#shared/text/remembered.ts';
import type { Host } from '../../../host/host.ts';

/** The first line of a field, in the format that dpkg, apt and debconf keep their state in. */
export function field(stanza: string, name: string): string | undefined {
  return new RegExp(`^${name}: *(.*)`, 'm').exec(stanza)?.[1];
}

interface StanzaFile {
  readonly content: Buffer;
  /** By first line. */
  readonly sought: Map<string, readonly string[]>;
}

function open(host: Host, path: string): StanzaFile {
  return host.cached(`stanzas of ${path}`, [path], () => ({
    content: host.read(path) ?? Buffer.alloc(0),
    sought: new Map(),
  }));
}

export function allStanzas(host: Host, path: string): string[] {
  return open(host, path).content.toString().split('\n\n').filter(Boolean);
}

/** These files run to megabytes, so they are searched as bytes and only the stanzas asked for are decoded. */
export function stanzasWith(host: Host, path: string, firstLine: string): readonly string[] {
  const { content, sought } = open(host, path);
  return remembered(sought, firstLine, () => {
    const heading = `${firstLine}\n`;
    const found: string[] = [];
    for (let at = content.indexOf(heading); at !== -1; at = content.indexOf(heading, at + 1)) {
      if (at > 0 && content[at - 1] !== 10) continue;
      const end = content.indexOf('\n\n', at);
      found.push(content.toString('utf8', at, end === -1 ? undefined : end));
    }
    return found;
  });
}
