import type { ModuleList } from '../catalogue.ts';

export const NETWORK: ModuleList = {};
