import type { ModuleList } from '../catalogue.ts';

export const COMMANDS: ModuleList = {};
