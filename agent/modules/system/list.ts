import type { ModuleList } from '../catalogue.ts';

export const SYSTEM: ModuleList = {};
