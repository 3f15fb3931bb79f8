import type { ModuleList } from '../catalogue.ts';

export const SERVICES: ModuleList = {};
