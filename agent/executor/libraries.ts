import type { Loading } from '#shared/playbook/loading.ts';
import { type Level, playOf, type Role } from '#shared/playbook/model.ts';
import { moduleFolders } from '#shared/playbook/own-modules.ts';
import { collectionRoots } from '#shared/playbook/role-search.ts';
import { locateForeign } from '../foreign/locate.ts';
import type { Invocation } from '../module/invocation.ts';

export type ForeignPlaces = NonNullable<Invocation['foreign']>;

function withDependencies(role: Role): Role[] {
  return [role, ...role.dependencies.flatMap(withDependencies)];
}

/** The `library` folders of a run. As in Ansible, once a role is loaded its modules serve every later task. */
export class Libraries {
  private readonly loading: Loading;
  private readonly python: boolean;
  private readonly met = new WeakSet<Level>();
  private places: ForeignPlaces | undefined;

  constructor(loading: Loading, python: boolean) {
    this.loading = loading;
    this.python = python;
  }

  placesFor(task: Level): ForeignPlaces {
    const play = playOf(task);
    const owner = task.role ?? play;
    if (this.places && this.met.has(owner)) return this.places;
    this.met.add(owner);
    const roles = [...(task.role ? [task.role, ...task.role.chain] : []), ...play.roles].flatMap(withDependencies);
    const { config, project } = this.loading;
    const owners = [play.folder, ...roles.map(({ path }) => path)];
    const existing = (known: readonly string[] | undefined, more: readonly string[]): string[] => [
      ...new Set([...(known ?? []), ...more.filter((folder) => project.files.kind(folder) === 'directory')]),
    ];
    const { libraries, moduleUtils, actionPlugins } = moduleFolders(owners, config);
    this.places = {
      libraries: existing(this.places?.libraries, libraries),
      moduleUtils: existing(this.places?.moduleUtils, moduleUtils),
      actionPlugins: existing(this.places?.actionPlugins, actionPlugins),
      collections: existing([], collectionRoots(this.loading, play.folder)),
      python: this.python,
    };
    return this.places;
  }

  holds(places: ForeignPlaces, name: string): boolean {
    const any = places.libraries.length + places.actionPlugins.length > 0;
    return any && !name.includes('.') && locateForeign(name, places)?.file !== undefined;
  }
}
