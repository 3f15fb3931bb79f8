import type { ModuleList } from '../catalogue.ts';

export const PACKAGES: ModuleList = {};
