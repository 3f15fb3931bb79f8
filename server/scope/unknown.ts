import { fnmatch } from '#shared/python/fnmatch.ts';
import { TowlineError } from '#shared/source/error.ts';

/** Stands in a text for a part that only the host knows. */
export const UNKNOWN = '\0';

/** Evaluation has come to something that only the host knows. */
export class Unsettled extends TowlineError {
  constructor() {
    super('only the host knows this value');
  }
}

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN);
}

/** Whether a text has nothing but unknown parts, and so says nothing. */
export function isBlind(text: string): boolean {
  return text.replaceAll(UNKNOWN, '') === '';
}

export function toGlob(text: string): string {
  return text.replace(/[*?[]/g, '[$&]').replace(/\0+/g, '*');
}

export function fits(name: string, text: string): boolean {
  return isKnown(text) ? name === text : fnmatch(name, toGlob(text));
}

/** What some work gives, or nothing if the project's own content keeps it from giving anything here. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TowlineError) return undefined;
    throw error;
  }
}
