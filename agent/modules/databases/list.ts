import type { ModuleList } from '../catalogue.ts';

export const DATABASES: ModuleList = {};
