import type { Listener } from '#shared/events/events.ts';
import { redact } from '#shared/events/redact.ts';
import { toJson } from '#shared/python/json.ts';
import { dict, type PlainRecord } from '#shared/values/plain.ts';
import { writeOutput } from './streams.ts';

/** One JSON object a line. Such output is piped and kept, so it is redacted as a log is. */
export const jsonEvents: Listener = (unredacted) => {
  const event = redact(unredacted, 'record');
  const fields = event.type === 'recap' ? { ...event, hosts: Object.fromEntries(event.hosts) } : event;
  writeOutput(`${toJson(dict({ ...(fields as unknown as PlainRecord), publicError: undefined }))}\n`);
};
