import type { ModuleList } from '../catalogue.ts';

export const DATABASES: ModuleList = {
  'community.mysql.mysql_db': () => import('./mysql/db.ts'),
  'community.mysql.mysql_user': () => import('./mysql/user.ts'),
  'community.postgresql.postgresql_db': () => import('./postgresql/db.ts'),
  'community.postgresql.postgresql_ext': () => import('./postgresql/ext.ts'),
  'community.postgresql.postgresql_privs': () => import('./postgresql/privs.ts'),
  'community.postgresql.postgresql_query': () => import('./postgresql/query.ts'),
  'community.postgresql.postgresql_user': () => import('./postgresql/user.ts'),
  'community.postgresql.postgresql_membership': () => import('./postgresql/membership.ts'),
  'community.postgresql.postgresql_schema': () => import('./postgresql/schema.ts'),
  'community.mysql.mysql_query': () => import('./mysql/query.ts'),
};
