import { writeFileSync } from 'node:fs';
import { referencePage } from '../cli/reference.ts';

writeFileSync('docs/modules.md', await referencePage());
