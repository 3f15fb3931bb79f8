import { writeFileSync } from 'node:fs';
import { settingsJsonSchema } from '#shared/settings/json-schema.ts';
import { referencePage } from '../cli/reference.ts';

writeFileSync('docs/modules.md', await referencePage());
writeFileSync('docs/towline.schema.json', `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`);
