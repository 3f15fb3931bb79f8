import type { Role } from '../playbook/model.ts';
import type { Layer } from './layer.ts';

function dependenciesOf(role: Role): Role[] {
  return role.dependencies.flatMap((dependency) => [...dependenciesOf(dependency), dependency]);
}

/** What a role shows to the whole play: its own files of one kind, over those of the roles it depends on. */
export function exported(role: Role, part: 'defaults' | 'vars'): Layer[] {
  return [...dependenciesOf(role), role].flatMap((each) => each[part]);
}

export interface RoleLayers {
  readonly defaults: readonly Layer[];
  readonly vars: readonly Layer[];
  readonly params: readonly Layer[];
}

/** What a role's own tasks see, each weakest first. */
export function roleLayers(role: Role): RoleLayers {
  const dependencies = dependenciesOf(role);
  return {
    defaults: [...dependencies, ...role.chain, role].flatMap((each) => each.defaults),
    vars: [...role.chain.flatMap((parent) => [parent.given, ...parent.vars]), ...exported(role, 'vars'), role.given],
    params: [...role.chain, role].map((each) => each.params),
  };
}
