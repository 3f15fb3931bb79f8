import { dirname } from 'node:path';
import { decodeText, encodeText } from '#shared/python/codecs.ts';
import { endedLines } from '#shared/text/lines.ts';
import type { Host, Stats } from '../../host/host.ts';
import { attributeChange, newFile } from '../../module/attributes.ts';
import type { Changes } from '../../module/change.ts';
import { ensureAttributes, ensureDirectory, type FileOptions, writeOf } from '../../module/ensure.ts';
import { fail } from '../../module/module.ts';
import { path, str } from '../../module/params.ts';

const BOM = '\ufeff';

export const editParams = {
  path: path('The file.', { required: true, aliases: ['dest', 'destfile', 'name'] }),
  encoding: str("The file's encoding.", { default: 'utf-8' }),
};

interface Saved {
  /** The module's own message, with Ansible's addition if attributes were set too. */
  readonly msg: string;
  readonly backupFile: string | undefined;
}

/** A file that is edited as plain text with `\n` line ends. Its BOM and its own line ends are put back when it is saved. */
export class EditedFile {
  private readonly host: Host;
  private readonly path: string;
  private readonly encoding: string | undefined;
  readonly exists: boolean;
  readonly text: string;
  private readonly stored: string;
  private readonly seen: Stats | undefined;

  constructor(host: Host, path: string, encoding?: string) {
    this.host = host;
    this.path = path;
    this.encoding = encoding;
    this.seen = host.lstat(path);
    if ((this.seen?.isSymbolicLink() ? host.stat(path) : this.seen)?.isDirectory())
      fail(`Path ${path} is a directory`, { rc: 256 });
    const bytes = host.read(path);
    this.exists = bytes !== undefined;
    this.stored = bytes ? decodeText(bytes, encoding) : '';
    this.text = this.stored.slice(this.stored.startsWith(BOM) ? 1 : 0).replaceAll('\r\n', '\n');
  }

  requireUnless(create: boolean): void {
    if (!this.exists && !create) fail(`Destination ${this.path} does not exist`, { rc: 257 });
  }

  async *save(text: string, msg: string, options: FileOptions): Changes<Saved> {
    const { host } = this;
    const diff = options.diff ?? 'edit';
    const withAttributes = `${msg && `${msg} and `}ownership, perms or SE linux context changed`;
    if (text === this.text && this.exists) {
      return {
        msg: (yield* ensureAttributes(host, this.path, { ...options, follow: true, diff }, this.seen))
          ? withAttributes
          : msg,
        backupFile: undefined,
      };
    }
    const path =
      options.follow !== false && host.readLink(this.path) !== undefined ? host.realPath(this.path) : this.path;
    const { after } = await attributeChange(host, host.stat(path) ?? newFile(host), options);
    if (!this.exists) yield* ensureDirectory(host, dirname(path), { diff: false });
    host.manages(path);
    const { encoding } = this;
    const { backupFile } = yield {
      ...writeOf(path, encodeText(this.restore(text), encoding), options),
      diff,
      encoding,
    };
    return { msg: Object.keys(after).length > 0 ? withAttributes : msg, backupFile };
  }

  private restore(text: string): string {
    const bom = this.stored.startsWith(BOM) ? BOM : '';
    if (!this.stored.includes('\r\n')) return bom + text;
    const lines = endedLines(this.stored.slice(bom.length));
    const usual = lines.filter((line) => line.endsWith('\r\n')).length * 2 > lines.length ? '\r\n' : '\n';
    const originals = new Map<string, string[]>();
    for (const line of lines.toReversed()) {
      const plain = line.replace(/\r\n$/, '\n');
      const same = originals.get(plain) ?? [];
      same.push(line);
      originals.set(plain, same);
    }
    return (
      bom +
      endedLines(text)
        .map((line) => originals.get(line)?.pop() ?? line.replace(/(?<!\r)\n$/, usual))
        .join('')
    );
  }
}
