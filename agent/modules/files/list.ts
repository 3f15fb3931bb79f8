import type { ModuleList } from '../catalogue.ts';

export const FILES: ModuleList = {};
