import { basename, dirname, join, resolve } from 'node:path';
import { ParseError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { didYouMean } from '../text/nearest.ts';
import { accumulated } from './keywords.ts';
import type { Loading } from './loading.ts';
import { type Level, playOf, type Role } from './model.ts';

type RoleLocation = Pick<Role, 'name' | 'shortName' | 'collection' | 'path'>;

/** The folders that hold `NAMESPACE/COLLECTION`. */
export function collectionRoots({ config }: Loading, playbookFolder: string): string[] {
  return [join(playbookFolder, 'collections'), ...config.list('COLLECTIONS_PATHS')].map((root) =>
    basename(root) === 'ansible_collections' ? root : join(root, 'ansible_collections'),
  );
}

/** The collections in which a short name is sought from here. */
export function collectionsOf(level: Level): string[] {
  const listed = accumulated(level, 'collections').map(({ raw }) => String(raw));
  return level.role?.collection ? [level.role.collection, ...listed] : listed;
}

function inCollection(loading: Loading, fullName: string, playbookFolder: string): RoleLocation | undefined {
  const [, namespace, collection, shortName] = /^(\w+)\.(\w+)\.([\w.]+)$/.exec(fullName) ?? [];
  if (!namespace || !collection || !shortName) return undefined;
  const path = collectionRoots(loading, playbookFolder)
    .map((root) => join(root, namespace, collection, 'roles', ...shortName.split('.')))
    .find((folder) => loading.project.files.kind(folder) === 'directory');
  return path ? { name: fullName, shortName, collection: `${namespace}.${collection}`, path } : undefined;
}

export function findRole(loading: Loading, name: string, from: Level, at: Position | undefined): RoleLocation {
  const { files } = loading.project;
  const { folder } = playOf(from);
  for (const fullName of [name, ...collectionsOf(from).map((collection) => `${collection}.${name}`)]) {
    const found = inCollection(loading, fullName, folder);
    if (found) return found;
  }
  const sibling = from.role ? [dirname(from.role.path)] : [];
  const roots = [join(folder, 'roles'), ...loading.config.list('DEFAULT_ROLES_PATH'), ...sibling, folder];
  const path = roots.map((root) => resolve(root, name)).find((place) => files.kind(place) === 'directory');
  if (path) return { name, shortName: name, collection: undefined, path };
  const installed = roots.flatMap((root) => (files.kind(root) === 'directory' ? files.list(root) : []));
  throw new ParseError(`the role '${name}' was not found in ${[...new Set(roots)].join(':')}`, {
    at,
    hint:
      didYouMean(name, installed) ??
      "Install it there with 'ansible-galaxy install -r requirements.yml', or add its folder to roles_path. To publish, a git URL in requirements.yml will do.",
  });
}
