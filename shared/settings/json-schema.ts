import * as z from 'zod';
import { Settings } from './schema.ts';

/** towline.yml as editors read it. */
export function settingsJsonSchema(): object {
  return { title: 'towline.yml', ...z.toJSONSchema(Settings, { io: 'input', target: 'draft-7' }) };
}
