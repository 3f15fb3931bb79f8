import { join } from 'node:path';
import type { Loading } from '#shared/playbook/loading.ts';
import { type Level, playOf, type Role } from '#shared/playbook/model.ts';
import { collectionRoots } from '#shared/playbook/role-search.ts';
import { locateForeign } from '../foreign/locate.ts';
import type { Invocation } from '../module/invocation.ts';

export type ForeignPlaces = NonNullable<Invocation['foreign']>;

function withDependencies(role: Role): Role[] {
  return [role, ...role.dependencies.flatMap(withDependencies)];
}

/** The `library` folders of a run. As in Ansible, once a role is loaded its modules serve every later task. */
export class Libraries {
  private readonly met = new WeakSet<Level>();
  private places: ForeignPlaces | undefined;

  constructor(
    private readonly loading: Loading,
    private readonly python: boolean,
  ) {}

  placesFor(task: Level): ForeignPlaces {
    const play = playOf(task);
    const owner = task.role ?? play;
    if (this.places && this.met.has(owner)) return this.places;
    this.met.add(owner);
    const roles = [...(task.role ? [task.role, ...task.role.chain] : []), ...play.roles].flatMap(withDependencies);
    const { config, project } = this.loading;
    const owners = [play.folder, ...roles.map(({ path }) => path)];
    const existing = (known: readonly string[] = [], ...more: string[]): string[] => [
      ...new Set([...known, ...more.filter((folder) => project.files.kind(folder) === 'directory')]),
    ];
    const own = (name: string): string[] => owners.map((folder) => join(folder, name));
    const { libraries, moduleUtils, actionPlugins } = this.places ?? {};
    this.places = {
      libraries: existing(libraries, ...own('library'), ...config.list('DEFAULT_MODULE_PATH')),
      moduleUtils: existing(moduleUtils, ...own('module_utils'), ...config.list('DEFAULT_MODULE_UTILS_PATH')),
      actionPlugins: existing(actionPlugins, ...own('action_plugins'), ...config.list('DEFAULT_ACTION_PLUGIN_PATH')),
      collections: existing([], ...collectionRoots(this.loading, play.folder)),
      python: this.python,
    };
    return this.places;
  }

  holds(places: ForeignPlaces, name: string): boolean {
    return places.libraries.length > 0 && !name.includes('.') && locateForeign(name, places)?.file !== undefined;
  }
}
