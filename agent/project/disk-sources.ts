import type { Sources } from '#shared/source/explanation.ts';
import { isVault } from '#shared/vault/format.ts';
import { diskFiles } from './disk-files.ts';

/** Quotes lines from files as they lie on disk, so an excerpt never shows what a vault holds. */
export function diskSources(root: string): Sources {
  return {
    root,
    line(file, line) {
      if (diskFiles.kind(file) !== 'file') return undefined;
      const text = new TextDecoder().decode(diskFiles.read(file));
      return isVault(text) ? undefined : text.split(/\r?\n/, line)[line - 1];
    },
  };
}
